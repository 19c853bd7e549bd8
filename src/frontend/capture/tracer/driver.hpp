#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <initializer_list>

namespace gpusim::capture::tracer {

/// A function of the CUDA driver that loaded this library; null if that driver is too old for it.
/// Looking it up here lets the library build on a machine with no driver.
template <typename Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(dlsym(driver, name));
}

/// Null if it cannot be found. The handle is a function's or a library kernel's.
inline const char* kernel_name(CUfunction handle) {
  for (const char* getter : {"cuFuncGetName", "cuKernelGetName"}) {
    auto* const get = driver_function<CUresult(const char**, CUfunction)>(getter);
    const char* name = nullptr;
    if (get != nullptr && get(&name, handle) == CUDA_SUCCESS) {
      return name;
    }
  }
  return nullptr;
}

}  // namespace gpusim::capture::tracer
