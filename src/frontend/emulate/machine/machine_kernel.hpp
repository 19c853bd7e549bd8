#pragma once

#include <functional>

#include "emulate/launch/loaded_kernel.hpp"
#include "emulate/machine/image.hpp"

namespace gpusim::ptx {

KernelTraits traits_of(const sass::Cubin& cubin, const std::string& kernel);

/// A kernel that runs as machine code, so that its trace is the one that a GPU would give.
class MachineKernel final : public LoadedKernel {
 public:
  /// Gives the kernel's variables in shared memory, given how many bytes the static ones take.
  using SharedVariables = std::function<std::vector<Buffer>(Word static_bytes)>;

  /// `source` names the code in a message about an instruction with no line. Throws InputError.
  MachineKernel(CubinVariables& variables, std::string kernel, capture::Listing listing,
                Memory& memory, std::string source, SharedVariables shared_variables);

  const Conduct& conduct() const override { return conduct_; }

 private:
  Word prepare(const KernelLaunch& launch, Address workspace, KernelInfo& info) override;
  const KernelCode& code() const override { return code_; }
  Warps make_warps(BlockState& block) const override;
  std::string name_of(Location location) const override;
  Buffer shared_variable_at(Word offset) const override;

  const std::string name_;
  const std::string source_;
  const SharedVariables shared_variables_;
  const capture::Listing listing_;
  const std::vector<sass::Op> ops_;
  const KernelCode code_;
  Image image_;
  const Conduct conduct_;
  const unsigned uniform_registers_;
  std::optional<Note> unset_word_;
};

}  // namespace gpusim::ptx
