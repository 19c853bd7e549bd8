#pragma once

#include <string>
#include <string_view>

#include "base/file.hpp"

namespace gpusim::sweep {

// A name that stands for some content: a UUID made with SHA-1, as 36 characters.
std::string digest_of(std::string_view text);
std::string digest_of(const File& file);

bool is_digest(std::string_view text);

}  // namespace gpusim::sweep
