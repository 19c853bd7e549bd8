#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/temporary_folder.hpp"
#include "gpusim/emulate.hpp"
#include "isa/ptx/module.hpp"

namespace gpusim::ptx {

/// Those of the compiler's flags that nvcc hands on to the assembler.
std::vector<std::string> assembler_flags(const std::vector<std::string>& flags);

/// nvcc if there is one that has its headers, and otherwise clang. Everything here throws
/// InputError.
class Compiler {
 public:
  explicit Compiler(CompileOptions options) : options_(std::move(options)) {}

  /// The PTX of a source file. `instance` names a kernel template to instantiate, if any.
  std::string compile(const std::filesystem::path& source, const std::string& instance = "");
  /// "nvcc" or "clang", once it has compiled.
  const std::string& name() const { return name_; }

 private:
  std::string write(const std::string& name, std::string_view text) const;

  CompileOptions options_;
  TemporaryFolder folder_;
  std::string name_;
};

}  // namespace gpusim::ptx
