// Asks for work in every kind of stream, and waits for it in every way. Each transfer has a size of
// its own, by which a test knows it.
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

constexpr std::size_t kBytes = 1 << 20;

__global__ void touch(float* values) {
  values[threadIdx.x] += 1;
}

float* first = nullptr;
float* second = nullptr;
float* pinned = nullptr;

void use_created_streams() {
  void* const registered = std::aligned_alloc(4096, kBytes);
  void* const pageable = std::malloc(kBytes);
  cudaHostRegister(registered, kBytes, cudaHostRegisterDefault);
  cudaStream_t non_blocking = nullptr;
  cudaStream_t urgent = nullptr;
  cudaStream_t blocking = nullptr;
  cudaEvent_t touched = nullptr;
  cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking);
  cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&touched);

  cudaMemcpyAsync(first, registered, 100, cudaMemcpyHostToDevice, non_blocking);
  cudaMemcpyAsync(second, first, 200, cudaMemcpyDeviceToDevice, urgent);
  cudaMemcpyAsync(first, pageable, 300, cudaMemcpyHostToDevice, blocking);
  touch<<<1, 32, 0, non_blocking>>>(first);
  cudaEventRecord(touched, non_blocking);
  cudaStreamWaitEvent(blocking, touched);
  cudaMemsetAsync(second, 0, 400, blocking);
  cudaEventSynchronize(touched);
  cudaStreamSynchronize(blocking);
}

void use_own_stream(std::size_t bytes) {
  cudaMemcpyAsync(pinned, first, bytes, cudaMemcpyDefault, cudaStreamPerThread);
  touch<<<1, 32, 0, cudaStreamPerThread>>>(second);
  cudaMemsetAsync(second, 0, bytes + 10, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
}

void use_legacy_stream() {
  cudaMemcpy(first, pinned, 700, cudaMemcpyHostToDevice);
  cudaMemcpy(second, first, 800, cudaMemcpyDeviceToDevice);
  cudaMemset(second, 0, 900);
  touch<<<1, 32>>>(first);
  cudaFree(second);
}

}  // namespace

int main() {
  cudaMalloc(&first, kBytes);
  cudaMalloc(&second, kBytes);
  cudaMallocHost(&pinned, kBytes);
  use_created_streams();
  use_own_stream(500);
  std::thread(use_own_stream, 600).join();
  use_legacy_stream();
  const cudaError_t status = cudaGetLastError();
  std::puts(cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
