#include "runtime/modules.hpp"

#include <algorithm>

#include "runtime/device.hpp"
#include "runtime/fatbin.hpp"

namespace gpusim::runtime {

ptx::LoadedModule& Module::loaded() {
  if (!loaded_) {
    loaded_ = std::make_unique<ptx::LoadedModule>(device_code_in(image_, loading_.architecture),
                                                  loading_.options, loading_.code, loading_.memory);
  }
  return *loaded_;
}

Handle Modules::add(std::string image) {
  return modules_.add(std::make_shared<Module>(std::move(image), loading_));
}

Function& Modules::add_function(Handle module, const std::string& name, Word host) {
  // No address of the program's has the top bit.
  const Handle handle = host != 0 ? host : (Handle{1} << 63) + ++last_function_;
  return functions_.try_emplace(handle, Function{at(module), name, handle}).first->second;
}

Function& Modules::function(Handle handle) {
  const auto found = functions_.find(handle);
  if (found == functions_.end()) {
    throw CudaError(handle == 0 ? Status::InvalidDeviceFunction : Status::InvalidResourceHandle,
                    "is given a function that is no kernel");
  }
  return found->second;
}

void Modules::add_symbol(Handle module, const std::string& name, Word host) {
  symbols_.try_emplace(host, Symbol{at(module), name});
}

const Symbol* Modules::find_symbol(Word host) const {
  const auto found = symbols_.find(host);
  return found == symbols_.end() ? nullptr : &found->second;
}

const Symbol& Modules::symbol(Word host) const {
  const Symbol* const found = find_symbol(host);
  if (found == nullptr) {
    throw CudaError(Status::InvalidSymbol,
                    "is given something other than a __device__ or __constant__ variable. Pass the "
                    "variable itself, with no & and no quotes");
  }
  return *found;
}

void Modules::reset(const std::vector<Word>& kept) {
  for (const auto& entry : modules_.all()) {
    if (std::ranges::none_of(kept,
                             [&](Word host) { return symbol(host).module == entry.second; })) {
      entry.second->unload();
    }
  }
  for (auto& [handle, function] : functions_) {
    function = {function.module, function.name, handle};
  }
}

Function& Argument<Function>::read(Call& call) {
  return call.device.modules.function(Argument<Handle>::read(call));
}

}  // namespace gpusim::runtime
