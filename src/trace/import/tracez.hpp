// Accel-Sim's .tracez container: a kernel's header, each warp's lines in zstd frames, and an index.
#pragma once

#include <memory>
#include <streambuf>
#include <string_view>

#include "base/file.hpp"

namespace gpusim {

/// `start` is the first bytes of a file.
bool is_tracez(std::string_view start);
/// Gives the grouped text file that holds the same lines. Reading it throws InputError.
std::unique_ptr<std::streambuf> open_tracez(const File& file, std::string_view start);

}  // namespace gpusim
