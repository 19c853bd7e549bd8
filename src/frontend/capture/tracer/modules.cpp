#include "modules.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "journal.hpp"

// The compiled patches.cu.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "kGpusimPatches: .incbin \"" GPUSIM_PATCHES_FILE
    "\"\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char kGpusimPatches[];

namespace gpusim::capture::tracer {
namespace {

constexpr std::pair<Sanitizer_InstructionId, const char*> kCallbacks[] = {
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "gpusim_on_global"},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "gpusim_on_shared"},
    {SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "gpusim_on_local"},
    {SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "gpusim_on_matrix"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "gpusim_on_async_copy"},
    {SANITIZER_INSTRUCTION_CACHE_CONTROL, "gpusim_on_prefetch"},
    {SANITIZER_INSTRUCTION_BARRIER, "gpusim_on_barrier"},
    {SANITIZER_INSTRUCTION_BLOCK_EXIT, "gpusim_on_exit"},
    {SANITIZER_INSTRUCTION_SHFL, "gpusim_on_passage"},
    {SANITIZER_INSTRUCTION_CUDA_BARRIER, "gpusim_on_mbarrier"},
    {SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "gpusim_on_remote"},
};

}  // namespace

void Modules::on_loaded(const Sanitizer_ResourceModuleData& data) {
  Module& module = modules_[data.module] = {};
  module.context = data.context;
  module.number = ++modules_loaded_;
  if (data.pCubin != nullptr) {
    module.cubin.assign(data.pCubin, data.pCubin + data.cubinSize);
  }
}

void Modules::on_unloading(CUmodule module) {
  modules_.erase(module);
}

void Modules::on_context_ending(CUcontext context) {
  contexts_with_patches_.erase(context);
  std::erase_if(modules_, [&](const auto& entry) { return entry.second.context == context; });
}

const std::vector<CUmodule>& Modules::with_kernel(const std::string& name) {
  Search& search = searches_[name];
  std::erase_if(search.found, [&](CUmodule module) { return !modules_.contains(module); });
  if (search.modules_loaded == modules_loaded_) {
    return search.found;
  }
  const std::string section = ".text." + name + '\0';
  for (const auto& [handle, module] : modules_) {
    if (module.number > search.modules_loaded && !module.cubin.empty() &&
        memmem(module.cubin.data(), module.cubin.size(), section.data(), section.size())) {
      search.found.push_back(handle);
    }
  }
  search.modules_loaded = modules_loaded_;
  return search.found;
}

bool Modules::is_patched(CUmodule module) const {
  const auto entry = modules_.find(module);
  return entry != modules_.end() && entry->second.patched;
}

bool Modules::any_can_be_unpatched() const {
  return std::ranges::any_of(modules_, [](const auto& entry) {
    return entry.second.patched && !entry.second.stays_patched;
  });
}

void Modules::patch(CUmodule handle) {
  Module& module = find(handle);
  if (module.patched) {
    return;
  }
  if (!contexts_with_patches_.contains(module.context)) {
    check(sanitizerAddPatches(kGpusimPatches, module.context),
          "loading the tracer's code (is this GPU in GPUSIM_TRACER_ARCHITECTURES?)");
    contexts_with_patches_.insert(module.context);
  }
  for (const auto& [instruction, callback] : kCallbacks) {
    check(sanitizerPatchInstructions(instruction, handle, callback), "sanitizerPatchInstructions");
  }
  check(sanitizerPatchModule(handle), "sanitizerPatchModule");
  module.patched = true;
}

void Modules::unpatch(CUmodule handle) {
  if (is_patched(handle) && !find(handle).stays_patched) {
    check(sanitizerUnpatchModule(handle), "sanitizerUnpatchModule");
    find(handle).patched = false;
  }
}

void Modules::patch_all_for_good() {
  for (auto& [handle, module] : modules_) {
    patch(handle);
    module.stays_patched = true;
  }
}

const std::string& Modules::save(CUmodule handle) {
  Module& module = find(handle);
  if (module.file.empty()) {
    const std::string file =
        "module-" + std::to_string(getpid()) + '-' + std::to_string(module.number) + ".cubin";
    append_to_file(file, module.cubin.data(), module.cubin.size());
    module.file = file;
  }
  return module.file;
}

Modules::Module& Modules::find(CUmodule module) {
  const auto entry = modules_.find(module);
  if (entry == modules_.end()) {
    throw std::runtime_error("the driver did not show the kernel's code");
  }
  return entry->second;
}

}  // namespace gpusim::capture::tracer
