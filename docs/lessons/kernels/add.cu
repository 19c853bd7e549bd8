// c = a + b, for a million floats. The arguments are "pageable" or "pinned", and how many chunks.
#include <stdlib.h>
#include <string.h>

__global__ void add(const float* a, const float* b, float* c) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  const int n = 1 << 20;
  const int chunk = n / (argc > 2 ? atoi(argv[2]) : 1);
  float *host, *gpu;  // a, b and c, one after another
  if (argc > 1 && strcmp(argv[1], "pinned") == 0) {
    cudaMallocHost(&host, 3 * n * sizeof(float));
  } else {
    host = (float*)calloc(3 * n, sizeof(float));
  }
  cudaMalloc(&gpu, 3 * n * sizeof(float));

  cudaStream_t streams[2];
  cudaStreamCreate(&streams[0]);
  cudaStreamCreate(&streams[1]);
  for (int a = 0; a < n; a += chunk) {
    const int b = a + n, c = b + n, bytes = chunk * sizeof(float);
    const cudaStream_t stream = streams[a / chunk % 2];
    cudaMemcpyAsync(gpu + a, host + a, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(gpu + b, host + b, bytes, cudaMemcpyHostToDevice, stream);
    add<<<chunk / 256, 256, 0, stream>>>(gpu + a, gpu + b, gpu + c);
    cudaMemcpyAsync(host + c, gpu + c, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
}
