#include <stdio.h>

__constant__ float weight = 0.5f;

// Averages each value with its neighbour, and touches three memory spaces on the way.
__global__ void smooth(const float* in, float* out) {
  __shared__ float tile[256];
  const int i = blockIdx.x * 256 + threadIdx.x;  // in a register
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = weight * (tile[threadIdx.x] + tile[(threadIdx.x + 1) % 256]);
}

int main() {
  float values[1024], *in, *out;
  for (int i = 0; i < 1024; ++i) {
    values[i] = i;
  }
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  smooth<<<4, 256>>>(in, out);
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  printf("out[10] = %g\n", values[10]);
}
