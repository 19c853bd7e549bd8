#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace suite {

/// Throws if a CUDA call failed.
inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

/// Asks for an array whose contents are left as they are found.
struct Unset {};

/// An array in the GPU's global memory.
template <typename T>
class DeviceArray {
 public:
  DeviceArray(std::size_t count, Unset /*unused*/) : count_(count) {
    check(cudaMalloc(&data_, bytes()));
  }

  /// An output. Every bit is set (NaN, or -1), so that an element left unwritten is noticed.
  explicit DeviceArray(std::size_t count) : DeviceArray(count, Unset{}) {
    check(cudaMemset(data_, 0xff, bytes()));
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size(), Unset{}) {
    check(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }
  std::size_t bytes() const { return count_ * sizeof(T); }

  /// The same memory as wider elements, such as float4 for float.
  template <typename Wide>
  Wide* as() const {
    return reinterpret_cast<Wide*>(data_);
  }

  std::vector<T> to_host() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

}  // namespace suite
