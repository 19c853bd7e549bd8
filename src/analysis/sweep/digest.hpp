#pragma once

#include <string>
#include <string_view>

#include "base/file.hpp"

namespace gpusim::sweep {

// A name that stands for some content: its 128-bit xxHash, as 32 hexadecimal digits.
std::string digest_of(std::string_view text);
std::string digest_of(const File& file);

/// The same kind of name for the sources that decide a result. The build generates it.
std::string_view source_digest();

bool is_digest(std::string_view text);

}  // namespace gpusim::sweep
