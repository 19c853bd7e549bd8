#pragma once

#include <memory>
#include <optional>

#include "emulate/launch/assembler.hpp"
#include "emulate/launch/compiler.hpp"
#include "emulate/launch/loaded_kernel.hpp"
#include "emulate/link/module_variables.hpp"

namespace gpusim::ptx {

/// The kernels of a .cu, .ptx or .cubin file. Everything here throws InputError.
class Source {
 public:
  explicit Source(const TraceRequest& request);

  const Module& module() const { return *module_; }
  /// As machine code if that can be had and the request allows, and otherwise as PTX.
  std::unique_ptr<LoadedKernel> load(const Routine& kernel, Memory& memory);

  // After load().
  Variables& variables() { return *variables_; }
  /// Once the textures are made, decides whether each gives floats, if the code does not say.
  void settle_textures(const Routine& kernel, Memory& memory) const;
  Code code() const { return cubin_ ? Code::Sass : Code::Ptx; }
  /// For a trace's provenance.
  std::string tool() const;

 private:
  void read_cubin();
  void compile();
  std::unique_ptr<LoadedKernel> load_machine_code(const Routine& kernel, Memory& memory,
                                                  const std::optional<std::string>& ptx_file);

  const TraceRequest& request_;
  Compiler compiler_;
  std::unique_ptr<Module> module_;
  std::unique_ptr<sass::Cubin> cubin_;
  bool has_ptx_ = true;
  std::unique_ptr<Variables> variables_;
};

}  // namespace gpusim::ptx
