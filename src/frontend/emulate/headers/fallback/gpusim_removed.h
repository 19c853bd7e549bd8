// What courses and benchmarks still use of older CUDA. A macro turns on each part, once a
// compiler's errors have shown that it is needed; src/frontend/emulate/launch/workarounds.cpp has
// the table.
#pragma once

#include <cuda_runtime.h>

#if defined(GPUSIM_OLD_THREAD_CALLS)
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig
#endif

#if defined(GPUSIM_OLD_PROPERTIES) && CUDART_VERSION >= 13000
struct gpusimDeviceProp : cudaDeviceProp {
  int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
  int maxTexture1DLinear, singleToDoublePrecisionPerfRatio;
};

inline cudaError_t cudaGetDeviceProperties(gpusimDeviceProp* to, int device) {
  const cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(to), device);
  if (error == cudaSuccess) {
    cudaDeviceGetAttribute(&to->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&to->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&to->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&to->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&to->computeMode, cudaDevAttrComputeMode, device);
    cudaDeviceGetAttribute(&to->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
    cudaDeviceGetAttribute(&to->singleToDoublePrecisionPerfRatio,
                           cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
  }
  return error;
}

#define cudaDeviceProp gpusimDeviceProp
#endif

#if defined(GPUSIM_OLD_PREFETCH) && CUDART_VERSION >= 13000
inline cudaMemLocation __gpusim_location(int device) {
  cudaMemLocation location = {};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}

inline cudaError_t cudaMemPrefetchAsync(const void* start, size_t bytes, int device,
                                        cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(start, bytes, __gpusim_location(device), 0U, stream);
}

inline cudaError_t cudaMemAdvise(const void* start, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(start, bytes, advice, __gpusim_location(device));
}
#endif

#if defined(GPUSIM_OLD_WARP_CALLS) && defined(__CUDACC__)
// The lanes that take part are those that are active. Plain renaming, unlike a macro with
// parameters, leaves the toolkit's other uses of these names valid.
#define GPUSIM_WITHOUT_MASK(name)                                          \
  template <typename T, typename... More>                                  \
  __device__ __forceinline__ auto __gpusim_##name(T value, More... more) { \
    return __##name##_sync(__activemask(), value, more...);                \
  }
// clang-format off
GPUSIM_WITHOUT_MASK(shfl) GPUSIM_WITHOUT_MASK(shfl_up) GPUSIM_WITHOUT_MASK(shfl_down)
GPUSIM_WITHOUT_MASK(shfl_xor) GPUSIM_WITHOUT_MASK(any) GPUSIM_WITHOUT_MASK(all)
GPUSIM_WITHOUT_MASK(ballot)
// clang-format on
#define __shfl __gpusim_shfl
#define __shfl_up __gpusim_shfl_up
#define __shfl_down __gpusim_shfl_down
#define __shfl_xor __gpusim_shfl_xor
#define __any __gpusim_any
#define __all __gpusim_all
#define __ballot __gpusim_ballot
#endif

#if defined(GPUSIM_OLD_TEXTURES) && defined(__CUDACC__) && CUDART_VERSION >= 12000
#include "gpusim_texture_references.h"
#endif
