// nvcc includes this after its own cuda_runtime.h, before a program's first line.
#pragma once

#ifdef __CUDACC__

#if CUDART_VERSION >= 13000
// CUDA 13 removed these, which most older programs call. gpusim's runtime still has them.
extern "C" cudaError_t cudaThreadSynchronize();
extern "C" cudaError_t cudaThreadExit();
#endif

#if CUDART_VERSION >= 12030
// The driver supplies this function on a GPU. In gpusim's runtime, a handle is its value's address.
static __device__ inline void __gpusim_set_conditional(cudaGraphConditionalHandle handle,
                                                       unsigned value) {
  *reinterpret_cast<volatile unsigned*>(handle) = value;
}
#define cudaGraphSetConditional __gpusim_set_conditional
#endif

#endif
