// A matrix-vector product that suits programmatic dependent launch, as in a language model's
// decoding: its weights do not depend on the layer before, so it can load them while that one runs.

#include <cmath>
#include <numeric>

#include "device/common.cuh"
#include "suite/operations.cuh"

namespace programs {
namespace {

constexpr unsigned kThreads = 256;

/// Each warp takes a row, and holds it in registers.
template <unsigned kWidth, Trigger kTrigger>
__global__ void matrix_vector(const float4* weights, const float4* in, float* out, float scale) {
  constexpr unsigned kItems = kWidth / 4 / kWarpSize;
  if (kTrigger == Trigger::AtStart) {
    cudaTriggerProgrammaticLaunchCompletion();
  }
  const unsigned row = thread_index() / kWarpSize;
  float4 held[kItems];
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    held[item] = weights[(row * kItems + item) * kWarpSize + lane_index()];
  }
  if (kTrigger != Trigger::None) {
    cudaGridDependencySynchronize();
  }
  if (kTrigger == Trigger::AfterWait) {
    cudaTriggerProgrammaticLaunchCompletion();
  }
  float total = 0;
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const float4 x = in[item * kWarpSize + lane_index()];
    total += held[item].x * x.x + held[item].y * x.y + held[item].z * x.z + held[item].w * x.w;
  }
  total = warp_sum(total);
  if (lane_index() == 0) {
    out[row] = scale * total;
  }
}

template <unsigned kWidth>
auto kernel_for(Trigger trigger) {
  return trigger == Trigger::None      ? matrix_vector<kWidth, Trigger::None>
         : trigger == Trigger::AtStart ? matrix_vector<kWidth, Trigger::AtStart>
                                       : matrix_vector<kWidth, Trigger::AfterWait>;
}

}  // namespace

void layer(cudaStream_t stream, Trigger trigger, const Array& weights, const Array& in,
           Array& out) {
  const unsigned width = in.size();
  const float scale = std::sqrt(3.0F / width);  // Keeps the variance from layer to layer.
  launch(width == 1024 ? kernel_for<1024>(trigger) : kernel_for<2048>(trigger),
         {width * kWarpSize / kThreads, kThreads}, stream, trigger != Trigger::None,
         weights.vectors(), in.vectors(), out.data(), scale);
  for (std::size_t row = 0; row < out.mirror.size(); ++row) {
    out.mirror[row] = scale * std::inner_product(in.mirror.begin(), in.mirror.end(),
                                                 &weights.mirror[row * width], 0.0);
  }
}

}  // namespace programs
