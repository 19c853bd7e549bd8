// Lets a program's own Makefile or CMake project link gpusim's client.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/embedded_file.hpp"
#include "gpusim/emulate.hpp"

namespace gpusim::toolchain {

struct RuntimeFlags {
  std::vector<std::string> flags;       ///< For every nvcc command, whether it compiles or links.
  std::vector<std::string> link_flags;  ///< For a link by the host's compiler.
  std::filesystem::path cmake_file;     ///< For CMAKE_PROJECT_INCLUDE.
};

/// The files that these name are never evicted from the cache. Throws InputError.
RuntimeFlags runtime_flags(const CompileOptions& options,
                           std::span<const EmbeddedFile> client_files);

}  // namespace gpusim::toolchain
