#pragma once

#include <string>
#include <string_view>

#include "base/file.hpp"

namespace gpusim {

// A name that stands for some content: its 128-bit xxHash, as 32 hexadecimal digits.
std::string digest_of(std::string_view text);
std::string digest_of(const File& file);

bool is_digest(std::string_view text);

}  // namespace gpusim
