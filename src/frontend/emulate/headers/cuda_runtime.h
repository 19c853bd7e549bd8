// Stands in for the CUDA toolkit's headers, so that clang alone can compile a whole program. It is
// included before the first line of a .cu file, as nvcc includes its own. C and C++ files may
// include it too.
#pragma once

#define CUDART_VERSION 12000
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDART_CB
#define CUDARTAPI

// With no debugging information of its own, a function's code takes its caller's source line.
#define GPUSIM_INLINE __inline__ __attribute__((always_inline, nodebug))
#define GPUSIM_DEVICE GPUSIM_INLINE __device__
#define GPUSIM_ANYWHERE GPUSIM_INLINE __host__ __device__

#ifdef __CUDA__
#include "gpusim_device.h"
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#include <stddef.h>
#endif

#ifdef __cplusplus
#include "gpusim_host_api.h"
#include "gpusim_textures.h"
#if __has_include("gpusim_graphs.h")
#include "gpusim_graphs.h"
#endif
#if __has_include("gpusim_driver.h")
#include "gpusim_driver.h"
#endif
#else
#include "gpusim_c_api.h"
#endif
