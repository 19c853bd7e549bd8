// Adds two vectors, checks the result, and prints the bandwidth that the kernel reached.
//
//   gpusim run examples/vector_add.cu [-- ELEMENTS]
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                                   \
  do {                                                                                \
    const cudaError_t status = (call);                                                \
    if (status != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
      exit(EXIT_FAILURE);                                                             \
    }                                                                                 \
  } while (0)

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    c[i] = a[i] + b[i];
  }
}

// Launches the kernel between two events, and returns the milliseconds between them.
float timed_add(const float* a, const float* b, float* c, int n) {
  constexpr int kThreads = 256;
  const int blocks = (n + kThreads - 1) / kThreads;

  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));

  CHECK(cudaEventRecord(start));
  add<<<blocks, kThreads>>>(a, b, c, n);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));

  float milliseconds = 0;
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  return milliseconds;
}

int count_errors(const std::vector<float>& a, const std::vector<float>& b,
                 const std::vector<float>& c) {
  int errors = 0;
  for (size_t i = 0; i < c.size(); ++i) {
    if (c[i] != a[i] + b[i]) {
      ++errors;
    }
  }
  return errors;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1 << 20;
  if (n <= 0) {
    fprintf(stderr, "usage: %s [ELEMENTS]\n", argv[0]);
    return EXIT_FAILURE;
  }
  const size_t bytes = n * sizeof(float);

  cudaDeviceProp gpu;
  CHECK(cudaGetDeviceProperties(&gpu, 0));
  printf("Adding %d floats on %d SMs\n", n, gpu.multiProcessorCount);

  std::vector<float> a(n), b(n), c(n);
  for (int i = 0; i < n; ++i) {
    a[i] = 0.5f * (i % 1000);
    b[i] = 1.0f - (i % 7);
  }

  float *d_a, *d_b, *d_c;
  CHECK(cudaMalloc(&d_a, bytes));
  CHECK(cudaMalloc(&d_b, bytes));
  CHECK(cudaMalloc(&d_c, bytes));

  CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));
  const float milliseconds = timed_add(d_a, d_b, d_c, n);
  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));

  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_c));

  // Each element is two reads and one write.
  printf("Kernel: %.1f us, %.0f GB/s\n", 1000 * milliseconds, 3 * bytes / (milliseconds * 1e6));

  const int errors = count_errors(a, b, c);
  if (errors != 0) {
    printf("FAILED: %d elements are wrong\n", errors);
    return EXIT_FAILURE;
  }
  printf("PASSED\n");
  return EXIT_SUCCESS;
}
