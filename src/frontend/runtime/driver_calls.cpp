// The modules that a program loads itself, through the driver API. The rest of that API is the
// runtime's calls under other names.
#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "runtime/areas.hpp"
#include "runtime/device.hpp"
#include "runtime/reply.hpp"

namespace gpusim::runtime {
namespace {

struct DriverModules {
  /// So that a kernel has one handle, however often it is asked for.
  std::map<std::pair<Handle, std::string>, Handle> functions;
  std::set<Handle> unloaded;
};

ptx::LoadedModule& loaded_module(Call& call, Handle module) {
  require(!call.device.part<DriverModules>().unloaded.contains(module),
          Status::InvalidResourceHandle);
  return call.device.modules.at(module)->loaded();
}

void load_module(Call& call, Out<Handle> module, std::string image) {
  const bool is_ptx = image.find('\0') == std::string::npos && image.find(".version") != image.npos;
  const Handle added = call.device.modules.add(std::move(image));
  try {
    loaded_module(call, added).kernel_names();
  } catch (const InputError& error) {
    throw CudaError(is_ptx ? Status::InvalidPtx : Status::InvalidKernelImage,
                    std::string("cannot load its code: ") + error.what());
  }
  module = added;
}

/// Its code is kept, since graphs may refer to it.
void unload_module(Call& call, Handle module) {
  loaded_module(call, module);
  call.device.part<DriverModules>().unloaded.insert(module);
}

Handle function_in(Call& call, Handle module, const std::string& name) {
  Handle& handle = call.device.part<DriverModules>().functions[{module, name}];
  if (handle == 0) {
    handle = call.device.modules.add_function(module, name).handle;
  }
  return handle;
}

void get_module_function(Call& call, Out<Handle> function, Handle module, const std::string& name) {
  const std::vector<std::string> kernels = loaded_module(call, module).kernel_names();
  if (std::ranges::find(kernels, name) != kernels.end()) {
    function = function_in(call, module, name);
    return;
  }
  // Programs also probe for kernels, so only a likely mistake is reported.
  const auto mangled = std::ranges::find_if(kernels, [&](const std::string& kernel) {
    return kernel.starts_with("_Z" + std::to_string(name.size()) + name);
  });
  throw CudaError(Status::SymbolNotFound, mangled == kernels.end()
                                              ? ""
                                              : "finds no kernel " + quote(name) +
                                                    ", but there is " + quote(*mangled) +
                                                    ". Declare it extern \"C\", or give that name");
}

void list_module_functions(Call& call, Handle module, Reply reply) {
  std::vector<Handle> functions;
  for (const std::string& name : loaded_module(call, module).kernel_names()) {
    functions.push_back(function_in(call, module, name));
  }
  reply.give(functions);
}

void get_module_variable(Call& call, OptionalOut<Word> pointer, OptionalOut<Word> bytes,
                         Handle module, const std::string& name, bool is_managed) {
  Device& device = call.device;
  require(loaded_module(call, module).variable(name) != nullptr, Status::SymbolNotFound);
  const Symbol symbol{device.modules.at(module), name};
  if (is_managed) {
    device.allocations.manage(device.variable(symbol), 0);
  }
  pointer = device.address_of(symbol);
  bytes = device.variable(symbol).size;
}

void get_function_module(Call& call, Out<Handle> module, Function& function) {
  for (const auto& [key, handle] : call.device.part<DriverModules>().functions) {
    if (handle == function.handle) {
      module = key.first;
      return;
    }
  }
  throw CudaError(Status::NotSupported,
                  "is given a kernel of the program's own, whose module gpusim does not give out");
}

void get_parameter(Call& /*call*/, Function& function, Word index, OptionalOut<Word> offset,
                   OptionalOut<Word> bytes) {
  const auto& parameters = function.traits().parameters;
  require(index < parameters.size());
  offset = parameters[index].offset;
  bytes = parameters[index].bytes;
}

}  // namespace

void add_driver_calls(Api& api) {
  api.add(
      "fail because",
      +[](Call&, Status status, const std::string& cause) { throw CudaError(status, cause); },
      Api::AfterFault::Works);
  api.add("load module", load_module);
  api.add("unload module", unload_module);
  api.add("module function", get_module_function);
  api.add("module functions", list_module_functions);
  api.add("module variable", get_module_variable);
  api.add("function module", get_function_module);
  api.add("function parameter", get_parameter);
}

}  // namespace gpusim::runtime
