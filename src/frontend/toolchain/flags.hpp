#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "emulate/launch/compiler_tool.hpp"

namespace gpusim::toolchain {

using ptx::CommandLine;
using ptx::CompilerTool;

/// The user's flags, by the step that takes them. CUDA's own libraries are left out.
struct UserFlags {
  UserFlags(const CommandLine& flags, const CompilerTool& tool);

  CommandLine common;         ///< For compiling and for linking.
  CommandLine host_compiler;  ///< Those of `common` that choose nvcc's host compiler.
  std::vector<std::filesystem::path> include_folders;  ///< Also in `common`.
  std::vector<std::filesystem::path> library_folders;
  std::vector<std::string> libraries;
  bool separate_compilation = false;
};

/// All that decides a compiler's output besides its command line and its input: gpusim's version
/// and headers, the compiler, the tools that it runs, and the environment variables that they read.
std::string compiler_identity(const CompilerTool& tool, const UserFlags& flags);

}  // namespace gpusim::toolchain
