// Launches fill, scale, scale_twice and scale, and then does what its argument says.
#include <stdio.h>
#include <stdlib.h>

#include "factor.h"

__global__ void fill(int* values) {
  values[threadIdx.x] = threadIdx.x;
}
__global__ void scale(int* values) {
  values[threadIdx.x] *= FACTOR;
}
__global__ void scale_twice(int* values) {
  values[threadIdx.x] *= FACTOR * FACTOR;
}

int main(int argc, char** argv) {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  int* d_values;
  cudaMalloc(&d_values, 128);
  fill<<<1, 32>>>(d_values);
  scale<<<1, 32>>>(d_values);
  scale_twice<<<1, 32>>>(d_values);
  scale<<<1, 32>>>(d_values);
  int value = 0;
  cudaMemcpy(&value, d_values + 1, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d on %d SMs\n", value, gpu.multiProcessorCount);
  fflush(stdout);
  const char action = argc > 1 ? argv[1][0] : ' ';
  if (action == 'f') {
    fill<<<1, 64>>>(d_values);
  } else if (action == 'a') {
    abort();
  }
  return action == '-' ? atoi(argv[2]) : 0;
}
