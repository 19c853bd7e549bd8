// Operations in which each thread follows one chain of dependent instructions.

#include <cmath>

#include "device/common.cuh"
#include "suite/operations.cuh"

namespace programs {
namespace {

/// The loop is not unrolled, so a thread has one load in flight.
__global__ void smooth_columns(const float* in, float* out, int size) {
  float mean = 0;
#pragma unroll 1
  for (int index = thread_index(); index < size; index += thread_count()) {
    mean = (mean + in[index]) / 2;
    out[index] = mean;
  }
}

__global__ void multiply_add_chain(float* values, float factor, float term, int steps) {
  float value = values[thread_index()];
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    value = value * factor + term;
  }
  values[thread_index()] = value;
}

}  // namespace

void smooth(cudaStream_t stream, const Array& in, Array& out, LaunchShape shape) {
  smooth_columns<<<shape.blocks, shape.threads, shape.shared_bytes, stream>>>(in.data(), out.data(),
                                                                              in.size());
  const std::size_t columns = shape.blocks * shape.threads;
  for (std::size_t i = 0; i < out.mirror.size(); ++i) {
    out.mirror[i] = ((i < columns ? 0 : out.mirror[i - columns]) + in.mirror[i]) / 2;
  }
}

void iterate(cudaStream_t stream, Array& values, int steps) {
  constexpr unsigned kThreads = 64;
  constexpr float kFactor = 1 - 0x1p-14F;
  constexpr float kLimit = 2;  // The value to which the chain converges.
  multiply_add_chain<<<values.size() / kThreads, kThreads, 0, stream>>>(
      values.data(), kFactor, kLimit * (1 - kFactor), steps);
  for (float& value : values.mirror) {
    value = kLimit + (value - kLimit) * std::pow(double{kFactor}, steps);
  }
}

}  // namespace programs
