#pragma once

#include <map>
#include <memory>

#include "emulate/launch/interpreted.hpp"
#include "emulate/machine/machine_kernel.hpp"

namespace gpusim::ptx {

/// The device code of one source file, or of several that are linked. It has a cubin, PTX or both.
struct DeviceCode {
  std::string name;  ///< For messages.
  std::string cubin;
  std::string ptx;
};

/// A program's module: its kernels, and the variables that they share. It runs as machine code if
/// that can be had, and otherwise as PTX. Nothing is parsed until it is asked for, and everything
/// throws InputError.
class LoadedModule {
 public:
  LoadedModule(DeviceCode code, CompileOptions options, Code wanted, Memory& memory);

  Code code();
  std::vector<std::string> kernel_names();
  const KernelTraits& traits(const std::string& kernel);
  LoadedKernel& kernel(const std::string& kernel);

  /// A `__device__`, `__managed__` or `__constant__` variable, all of which are in global memory.
  /// Null if there is none.
  Buffer* variable(std::string_view symbol) { return variables().find(symbol); }
  /// The `__device__` variables that have got memory since the last call.
  std::vector<const Buffer*> take_new_variables();

 private:
  Variables& variables();
  void load_cubin();
  const Module& ptx();
  InterpretedKernel& interpreted(const std::string& kernel);

  DeviceCode device_code_;
  const CompileOptions options_;
  const Code wanted_;
  Memory& memory_;
  std::string why_interpreted_;

  std::unique_ptr<Module> ptx_;
  std::unique_ptr<sass::Cubin> cubin_;
  std::unique_ptr<CubinVariables> cubin_variables_;
  std::unique_ptr<ModuleVariables> ptx_variables_;
  std::map<std::string, KernelTraits> traits_;
  std::map<std::string, std::unique_ptr<MachineKernel>> machine_kernels_;
  std::map<std::string, std::unique_ptr<InterpretedKernel>> interpreted_kernels_;
};

}  // namespace gpusim::ptx
