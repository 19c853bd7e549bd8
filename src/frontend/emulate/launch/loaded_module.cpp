#include "emulate/launch/loaded_module.hpp"

#include <fmt/core.h>

#include "base/cache.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "emulate/launch/assembler.hpp"
#include "emulate/launch/outline.hpp"

namespace gpusim::ptx {

LoadedModule::LoadedModule(DeviceCode code, CompileOptions options, Code wanted, Memory& memory)
    : device_code_(std::move(code)),
      options_(std::move(options)),
      wanted_(wanted),
      memory_(memory) {}

const Module& LoadedModule::ptx() {
  if (!ptx_) {
    ptx_ = std::make_unique<Module>(device_code_.ptx, device_code_.name);
  }
  return *ptx_;
}

/// Throws NoMachineCode.
void LoadedModule::load_cubin() {
  const std::string& bytes = device_code_.cubin;
  const auto fill = [&](const std::filesystem::path& folder) {
    write_file(folder / "module.cubin", bytes);
  };
  auto cubin =
      std::make_unique<sass::Cubin>(bytes.empty() ? assemble(ptx(), "", options_)
                                                  : cached_folder({bytes}, fill) / "module.cubin");
  check_executable(*cubin);
  cubin_variables_ = std::make_unique<CubinVariables>(*cubin, memory_);
  cubin_ = std::move(cubin);
}

/// The first call decides how the module runs.
Variables& LoadedModule::variables() {
  const bool has_ptx = !device_code_.ptx.empty();
  if (!cubin_variables_ && !ptx_variables_ && (wanted_ != Code::Ptx || !has_ptx)) {
    if (wanted_ == Code::Ptx) {
      throw InputError(quote(device_code_.name) + " is machine code, and has no PTX");
    }
    try {
      load_cubin();
    } catch (const NoMachineCode& error) {
      if (wanted_ == Code::Sass || !has_ptx) {
        throw;
      }
      why_interpreted_ = fmt::format("There is no machine code, as {}", error.what());
    }
  }
  if (cubin_variables_) {
    return *cubin_variables_;
  }
  if (!ptx_variables_) {
    ptx_variables_ = std::make_unique<ModuleVariables>(ptx(), memory_);
  }
  return *ptx_variables_;
}

Code LoadedModule::code() {
  variables();
  return cubin_ ? Code::Sass : Code::Ptx;
}

std::vector<const Buffer*> LoadedModule::take_new_variables() {
  return cubin_variables_ || ptx_variables_ ? variables().take_new() : std::vector<const Buffer*>();
}

std::vector<std::string> LoadedModule::kernel_names() {
  std::vector<std::string> names;
  if (code() == Code::Sass) {
    for (const sass::CubinSymbol& symbol : cubin_->symbols()) {
      if (symbol.kind == sass::CubinSymbol::Kind::Kernel) {
        names.push_back(symbol.name);
      }
    }
    return names;
  }
  for (const auto& [name, routine] : ptx().routines) {
    if (routine.is_kernel) {
      names.emplace_back(name);
    }
  }
  return names;
}

const KernelTraits& LoadedModule::traits(const std::string& kernel) {
  if (!traits_.contains(kernel)) {
    traits_[kernel] =
        code() == Code::Sass ? traits_of(*cubin_, kernel) : interpreted(kernel).traits();
  }
  return traits_[kernel];
}

InterpretedKernel& LoadedModule::interpreted(const std::string& kernel) {
  std::unique_ptr<InterpretedKernel>& loaded = interpreted_kernels_[kernel];
  if (!loaded) {
    const auto routine = ptx().routines.find(kernel);
    if (routine == ptx().routines.end() || !routine->second.is_kernel) {
      throw InputError(fmt::format("{} has no kernel {}", quote(device_code_.name), quote(kernel)));
    }
    loaded = std::make_unique<InterpretedKernel>(
        *ptx_variables_, routine->second, memory_,
        InterpreterOptions{.resources = resources_of(ptx(), kernel, options_),
                           .reason = why_interpreted_,
                           .how_to_set_registers = "ptxas would give the number"});
  }
  return *loaded;
}

LoadedKernel& LoadedModule::kernel(const std::string& kernel) {
  if (code() == Code::Ptx) {
    return interpreted(kernel);
  }
  std::unique_ptr<MachineKernel>& loaded = machine_kernels_[kernel];
  if (!loaded) {
    const bool lacks_source = device_code_.cubin.empty() && ptx().source_files.empty();
    loaded = std::make_unique<MachineKernel>(
        *cubin_variables_, kernel,
        disassemble(*cubin_variables_, kernel,
                    lacks_source ? std::optional(device_code_.name) : std::nullopt),
        memory_, device_code_.name, [this, kernel](Word static_bytes) {
          return device_code_.ptx.empty() ? std::vector<Buffer>()
                                          : shared_variables_of(ptx(), kernel, static_bytes);
        });
  }
  return *loaded;
}

}  // namespace gpusim::ptx
