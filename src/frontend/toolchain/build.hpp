// Builds a whole CUDA program with nvcc or clang, linked with gpusim's client in place of libcudart
// and libcuda.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/embedded_file.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/log.hpp"

namespace gpusim::toolchain {

struct BuiltProgram {
  std::filesystem::path executable;  ///< In the cache, named after the first source.
  /// The sources and the user's headers that they include. No output may replace one of them.
  std::vector<std::filesystem::path> inputs;
  std::string compiler;  ///< "nvcc" or "clang".
};

/// `sources` are CUDA, C++ and C sources, objects and libraries. `client_files` are named by their
/// paths from one folder, and client.cpp among them is compiled. Throws InputError.
BuiltProgram build_program(const std::vector<std::filesystem::path>& sources,
                           const CompileOptions& options,
                           std::span<const EmbeddedFile> client_files, const Log& log);

/// Whether the name is that of a file which build_program takes.
bool is_program_source(const std::filesystem::path& path);

/// Whether the file is a compiled program.
bool is_executable(const std::filesystem::path& path);

}  // namespace gpusim::toolchain
