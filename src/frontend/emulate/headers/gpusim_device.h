// The language of CUDA and its device library. cuda_runtime.h includes this for a .cu file.
#pragma once

#define __CUDACC__

// The host has this type and the device does not, which some standard libraries overlook.
#undef __FLOAT128__
#undef __SIZEOF_FLOAT128__

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// clang has no managed variables. The runtime keeps the host's copy of each in step with the
// device's, and knows them by their section.
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device))
#else
#define __managed__ __attribute__((device, section("gpusim_managed")))
#endif

#include <stddef.h>

// The device's overloads must be declared before the standard library's.
#include "gpusim_math.h"

extern "C" {
__device__ int printf(const char* format, ...);
__device__ void* malloc(size_t bytes);
__device__ void free(void* pointer);
__device__ void __assertfail(const char* condition, const char* file, unsigned line,
                             const char* function, size_t character_bytes);

static GPUSIM_DEVICE void __assert_fail(const char* condition, const char* file, unsigned line,
                                        const char* function) {
  __assertfail(condition, file, line, function, 1);
}

static GPUSIM_DEVICE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

static GPUSIM_DEVICE void* memset(void* to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}
}

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// clang's own version of this header gives the device new and delete.
#include <new>

#include "gpusim_atomics.h"
#include "gpusim_host_api.h"
#include "gpusim_intrinsics.h"
#include "gpusim_textures.h"
#include "gpusim_vectors.h"
#include "gpusim_warps.h"

// Older versions of clang lack this keyword. The standard library writes
// __attribute__((__noinline__)), where this spelling is passed over as an unknown attribute.
#if __is_identifier(__noinline__)
#define __noinline__ __declspec(noinline)
#endif

#define GPUSIM_COORDINATES(Type, name, special)                      \
  struct Type {                                                      \
    __declspec(property(get = read_x)) unsigned x;                   \
    __declspec(property(get = read_y)) unsigned y;                   \
    __declspec(property(get = read_z)) unsigned z;                   \
    static GPUSIM_DEVICE unsigned read_x() { return special##_x(); } \
    static GPUSIM_DEVICE unsigned read_y() { return special##_y(); } \
    static GPUSIM_DEVICE unsigned read_z() { return special##_z(); } \
    GPUSIM_DEVICE operator uint3() const { return {x, y, z}; }       \
    GPUSIM_DEVICE operator dim3() const { return {x, y, z}; }        \
  };                                                                 \
  extern const __device__ __attribute__((weak)) Type name;

GPUSIM_COORDINATES(__gpusim_thread_index, threadIdx, __nvvm_read_ptx_sreg_tid)
GPUSIM_COORDINATES(__gpusim_block_index, blockIdx, __nvvm_read_ptx_sreg_ctaid)
GPUSIM_COORDINATES(__gpusim_block_size, blockDim, __nvvm_read_ptx_sreg_ntid)
GPUSIM_COORDINATES(__gpusim_grid_size, gridDim, __nvvm_read_ptx_sreg_nctaid)
#undef GPUSIM_COORDINATES

constexpr int warpSize = 32;
