#pragma once

#include <cstddef>
#include <vector>

#include "common/streams.cuh"

namespace programs {

/// Floats in the GPU's memory. A kernel writes their initial values, so a trace has no copy or
/// memset but the program's own.
class Array {
 public:
  /// The initial values are pseudo-random, between -amplitude and amplitude.
  Array(std::size_t size, unsigned seed, float amplitude);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  float* data() const { return data_; }
  float4* vectors() const { return reinterpret_cast<float4*>(data_); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(float); }
  unsigned seed() const { return seed_; }

  /// Writes the initial values again.
  void reset() const;
  std::vector<float> read() const;

  /// The contents as the CPU computes them. Each operation updates this if it is not empty, which
  /// is only during the run that makes the reference.
  std::vector<float> mirror;

 private:
  float* data_ = nullptr;
  std::size_t size_;
  unsigned seed_;
  float amplitude_;
};

}  // namespace programs
