#pragma once

#include <dlfcn.h>

namespace gpusim::capture::tracer {

/// A function of the CUDA driver that loaded this library; null if that driver is too old for it.
/// Looking it up here lets the library build on a machine with no driver.
template <typename Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(dlsym(driver, name));
}

}  // namespace gpusim::capture::tracer
