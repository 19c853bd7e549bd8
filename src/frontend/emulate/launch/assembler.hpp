// NVIDIA's assembler and disassembler, neither of which needs a GPU. What they make is cached.
#pragma once

#include <filesystem>
#include <optional>

#include "emulate/machine/cubin_variables.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/error.hpp"
#include "isa/ptx/module.hpp"

namespace gpusim::ptx {

/// The machine code that can be executed.
constexpr unsigned kOldestArchitecture = 80;
constexpr unsigned kNewestArchitecture = 90;

/// There is no machine code to execute, though the PTX may still be interpreted. It says why.
struct NoMachineCode : InputError {
  using InputError::InputError;
};

/// What ptxas says that a kernel needs.
struct Resources {
  std::uint32_t registers = 0;
  std::uint32_t spilled_bytes = 0;
};

/// Nothing if there is no ptxas, or if it cannot assemble the kernel.
std::optional<Resources> resources_of(const Module& module, std::string_view kernel,
                                      const CompileOptions& options);

// These throw NoMachineCode.

/// Returns the path of a cubin with that kernel, or with all if its name is empty.
std::filesystem::path assemble(const Module& module, std::string_view kernel,
                               const CompileOptions& options);

/// Whether this is code that can be executed, and there is a disassembler for it.
void check_executable(const sass::Cubin& cubin);

/// A kernel's code, followed by that of any separately compiled functions. If its module's source
/// is unknown, lines are those of the file `ptx_file`.
capture::Listing disassemble(CubinVariables& variables, const std::string& kernel,
                             const std::optional<std::string>& ptx_file);

}  // namespace gpusim::ptx
