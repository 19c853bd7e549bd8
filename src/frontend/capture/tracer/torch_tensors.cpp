#include "torch_tensors.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>

#include "imports.hpp"
#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

// The caching allocator reports every block that it gives or takes back to this function of
// libc10.so. Its other hooks need the layouts of classes that change from release to release.
constexpr const char* kAllocatorLibrary = "libc10_cuda.so";
constexpr const char* kReportSymbol = "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE";
using Report = void(void* block, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
                    std::uintptr_t device);

std::atomic<Report*> torch_report = nullptr;
std::atomic<bool> capturing_graph = false;

/// The size of a block that is freed is negative.
void report(void* block, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
            std::uintptr_t device) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  try {
    if (bytes < 0) {
      journal("free-tensor", address);
    } else if (bytes > 0 && !capturing_graph) {
      journal("tensor", address, bytes);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpusim: the tracer missed a tensor: %s\n", error.what());
  }
  torch_report.load()(block, bytes, allocated, reserved, device);
}

}  // namespace

void watch_torch_tensors() {
  if (torch_report != nullptr) {
    return;
  }
  void* const library = dlopen(kAllocatorLibrary, RTLD_LAZY | RTLD_NOLOAD);
  if (void* const original = library != nullptr ? dlsym(library, kReportSymbol) : nullptr) {
    torch_report = reinterpret_cast<Report*>(original);
    redirect_import(library, kReportSymbol, reinterpret_cast<void*>(report));
  }
}

void set_capturing_graph(bool capturing) {
  capturing_graph = capturing;
}

}  // namespace gpusim::capture::tracer
