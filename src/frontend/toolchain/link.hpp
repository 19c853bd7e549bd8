#pragma once

#include <filesystem>

#include "toolchain/objects.hpp"

namespace gpusim::toolchain {

/// The executable, in the cache and named after `first_source`. `objects` start with the client's.
/// Throws InputError.
std::filesystem::path link_program(const BuildSettings& settings,
                                   const std::vector<Object>& objects,
                                   const std::filesystem::path& first_source);

/// nvcc links device code only if it also links libcudart_static.a. This writes an empty one, for a
/// folder that the linker searches first.
void hide_real_runtime(const std::filesystem::path& folder);

/// What the client needs, and what nvcc would link for the real runtime.
inline CommandLine system_libraries() {
  return {"-lpthread", "-ldl", "-lrt", "-lm", "-lstdc++"};
}

}  // namespace gpusim::toolchain
