// How the driver API's functions are defined. Most are the runtime's under another name.
#pragma once

#include <cuda.h>

#include "api_version.hpp"

namespace gpusim::client {

/// What a function needs to have happened first.
enum class Needs { Nothing, Init, Context };

CUresult check_driver(const char* api, Needs needs);
CUresult driver_result(cudaError_t error);
inline CUresult driver_result(CUresult result) {
  return result;
}

/// An entry in the list that cuGetProcAddress searches.
struct DriverFunction {
  DriverFunction(const char* its_name, void* its_address);

  const char* name;
  void* address;
  const DriverFunction* next;
};

inline void* pointer_to(CUdeviceptr pointer) {
  return reinterpret_cast<void*>(pointer);
}

inline void** pointer_to(CUdeviceptr* pointer) {
  return reinterpret_cast<void**>(pointer);
}

/// Stores a result that needs no call.
template <typename T, typename Value>
CUresult give_result(T* result, Value value) {
  if (result == nullptr) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  *result = static_cast<T>(value);
  return CUDA_SUCCESS;
}

}  // namespace gpusim::client

/// Defines a function, under the versioned name that <cuda.h> gives it. The expression is its
/// result, of either API's type, and may use `api`.
#define GPUSIM_DRIVER(needs, name, parameters, ...)                        \
  extern "C" CUresult name parameters {                                    \
    const char* const api = #name;                                         \
    const CalledAs as(api);                                                \
    const CUresult unready = check_driver(api, Needs::needs);              \
    return unready != CUDA_SUCCESS ? unready : driver_result(__VA_ARGS__); \
  }                                                                        \
  static const DriverFunction entry_of_##name(#name, reinterpret_cast<void*>(&name));
