#pragma once

#include <memory>

#include "emulate/launch/assembler.hpp"
#include "emulate/launch/loaded_kernel.hpp"
#include "emulate/link/linker.hpp"
#include "emulate/lower/lowering.hpp"

namespace gpusim::ptx {

struct InterpreterOptions {
  std::optional<Resources> resources;  ///< From ptxas.
  std::optional<unsigned> stated_registers;
  /// A sentence on why the kernel's machine code is not executed instead, or empty.
  std::string reason;
  std::string how_to_set_registers;  ///< Ends the note that they are an estimate.

  std::optional<unsigned> registers() const {
    return resources ? resources->registers : stated_registers;
  }
  std::string how_to_get_machine_code() const {
    return reason.empty() ? "Leave out --code ptx, to execute the machine code" : reason;
  }
};

/// A kernel whose PTX is interpreted, and whose trace imitates the assembler.
class InterpretedKernel final : public LoadedKernel {
 public:
  /// Throws InputError.
  InterpretedKernel(ModuleVariables& variables, const Routine& kernel, Memory& memory,
                    InterpreterOptions options);

  KernelTraits traits() const;
  const Conduct& conduct() const override { return conduct_; }

 private:
  Word prepare(const KernelLaunch& launch, Address workspace, KernelInfo& info) override;
  const KernelCode& code() const override { return lowered_.code; }
  Warps make_warps(BlockState& block) const override;
  std::string name_of(Location location) const override;
  Buffer shared_variable_at(Word offset) const override;
  std::optional<std::string> describe_spill(const Dim3& block) const;

  const Routine& kernel_;
  const InterpreterOptions options_;
  OnChipMemory on_chip_;
  Linker linker_;
  const Program program_;
  const LoweredProgram lowered_;
  const Conduct conduct_;
};

}  // namespace gpusim::ptx
