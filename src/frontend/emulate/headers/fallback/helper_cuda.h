// Tutorials borrow a few helpers from the header of this name in NVIDIA's samples, and seldom ship
// it. These have the same names and purpose.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void __gpusim_check(int status, const char* what, const char* file, int line) {
  if (status != 0) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, cudaGetErrorString(cudaError_t(status)));
    exit(EXIT_FAILURE);
  }
}

#define checkCudaErrors(call) __gpusim_check((call), #call, __FILE__, __LINE__)
#define getLastCudaError(what) __gpusim_check(cudaGetLastError(), what, __FILE__, __LINE__)

inline int findCudaDevice(int, const char**) {
  checkCudaErrors(cudaSetDevice(0));
  return 0;
}
