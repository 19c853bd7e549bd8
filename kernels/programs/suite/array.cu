#include "suite/array.cuh"

namespace programs {
namespace {

__global__ void initialise(float* data, std::size_t size, std::uint64_t seed, float amplitude) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < size) {
    const int noise = probes::scramble((seed << 32) + index) >> 32;
    data[index] = amplitude * 0x1p-31F * noise;
  }
}

}  // namespace

Array::Array(std::size_t size, unsigned seed, float amplitude)
    : size_(size), seed_(seed), amplitude_(amplitude) {
  check(cudaMalloc(&data_, bytes()));
}

void Array::reset() const {
  constexpr unsigned kThreads = 1024;
  initialise<<<(size_ + kThreads - 1) / kThreads, kThreads>>>(data_, size_, seed_, amplitude_);
}

std::vector<float> Array::read() const {
  finish();
  std::vector<float> values(size_);
  check(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
  return values;
}

}  // namespace programs
