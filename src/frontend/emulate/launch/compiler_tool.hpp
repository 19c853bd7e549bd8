#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {

using CommandLine = std::vector<std::string>;

/// An installed nvcc or clang.
class CompilerTool {
 public:
  explicit CompilerTool(const std::filesystem::path& program);

  bool is_nvcc() const { return is_nvcc_; }
  std::string name() const { return is_nvcc_ ? "nvcc" : "clang"; }
  const std::filesystem::path& program() const { return program_; }

  /// Its messages are in English, and its temporary files go to `scratch`.
  ToolOutput run(const CommandLine& arguments, const std::filesystem::path& scratch) const;
  /// The arguments that pass these to the host's compiler.
  CommandLine for_host(const CommandLine& flags) const;
  /// The arguments that pass these to the linker.
  CommandLine for_linker(const CommandLine& flags) const;

  /// "nvcc cannot `task`:", and the start of its output.
  std::string failure(const std::string& task, const std::string& log) const;

 private:
  std::filesystem::path program_;
  bool is_nvcc_;
};

/// A compiler refused its input.
struct CompileError : InputError {
  using InputError::InputError;
};

/// Calls `work` with the compiler that the options choose: by default nvcc, or else clang. If that
/// throws CompileError and the nvcc cannot compile anything at all, the next compiler gets a turn;
/// conda-forge's cuda-nvcc-tools has an nvcc with no headers.
void with_compiler(const CompileOptions& options,
                   const std::function<void(const CompilerTool&)>& work);

/// $CUDA_HOME, or where the toolkit usually is.
std::filesystem::path toolkit_folder();

constexpr const char* kDefaultArchitecture = "sm_90";
/// It adds wgmma and setmaxnreg, and stands in for the default where a source needs those.
constexpr const char* kSpecificArchitecture = "sm_90a";

/// nvcc's flags for that GPU's machine code and PTX.
CommandLine architecture_flags(const std::optional<std::string>& architecture);

}  // namespace gpusim::ptx
