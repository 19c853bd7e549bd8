// Code from courses and benchmarks comes without the flags, the toolkit and the libraries that it
// was written for. When it fails to compile, the errors often show what to supply.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "emulate/launch/compiler_tool.hpp"

namespace gpusim::ptx {

/// Runs the compiler, with these flags added.
using CompileAttempt = std::function<ToolOutput(const CommandLine& more)>;

struct Compilation : ToolOutput {
  /// What the source uses of older CUDA: "texture references".
  std::vector<std::string> removed_features;
};

/// Repeats `attempt` while its errors suggest something new: a definition of what CUDA has removed,
/// placeholders for a library that is absent, or another C++ standard. `standard` is the first to
/// try, or empty for the compiler's default. One among `user_flags` is never changed.
Compilation compile_with_workarounds(const CompilerTool& tool, const CommandLine& user_flags,
                                     const std::string& standard,
                                     const std::filesystem::path& scratch,
                                     const CompileAttempt& attempt);

}  // namespace gpusim::ptx
