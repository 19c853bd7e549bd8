// The runtime's core calls, in one program so that it is compiled once. The codes that
// the cases outside mistakes.h expect are those of CUDA 13.0 on an H200.
#include <assert.h>
#include <cuda_profiler_api.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <numeric>
#include <thread>
#include <vector>

#include "check.h"

__global__ void add(int* values, int amount) {
  values[threadIdx.x] += amount;
}

static int* zeroed(size_t count) {
  int* values = nullptr;
  OK(cudaMalloc(&values, count * sizeof(int)));
  OK(cudaMemset(values, 0, count * sizeof(int)));
  return values;
}

static int value_at(const int* on_device) {
  int value = -1;
  OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

static cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

// clang-format off
#include "memory_cases.h"
#include "execution_cases.h"
#include "mistakes.h"
// clang-format on
