// The parts of iterative solvers. Each thread takes one vector of four floats.

#include <numeric>

#include "device/common.cuh"
#include "suite/operations.cuh"

namespace programs {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kWarps = kThreads / kWarpSize;

unsigned blocks_for(const Array& array) {
  return array.size() / 4 / kThreads;
}

__global__ void five_point_stencil(const float4* __restrict__ in, float4* __restrict__ out,
                                   float centre, float neighbour) {
  const int width = gridDim.x * blockDim.x;
  const int height = gridDim.y * blockDim.y;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int index = y * width + x;
  const float4 own = in[index];
  const float4 up = y > 0 ? in[index - width] : float4{};
  const float4 down = y + 1 < height ? in[index + width] : float4{};
  const float left = x > 0 ? in[index - 1].w : 0;
  const float right = x + 1 < width ? in[index + 1].x : 0;
  out[index] = {centre * own.x + neighbour * (up.x + down.x + left + own.y),
                centre * own.y + neighbour * (up.y + down.y + own.x + own.z),
                centre * own.z + neighbour * (up.z + down.z + own.y + own.w),
                centre * own.w + neighbour * (up.w + down.w + own.z + right)};
}

__global__ void dot_product(const float4* left, const float4* right, float* result) {
  __shared__ float warp_totals[kWarps];
  const float4 a = left[thread_index()];
  const float4 b = right[thread_index()];
  const float total = warp_sum(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
  if (lane_index() == 0) {
    warp_totals[threadIdx.x / kWarpSize] = total;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    float block_total = 0;
    for (const float warp_total : warp_totals) {
      block_total += warp_total;
    }
    atomicAdd(result, block_total);
  }
}

__global__ void add_scaled_vector(const float4* x, const float4* y, float4* out,
                                  const float* numerator, const float* denominator, float sign) {
  const float factor = sign * __fdividef(*numerator, *denominator);
  const float4 a = x[thread_index()];
  const float4 b = y[thread_index()];
  out[thread_index()] = {a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z,
                         a.w + factor * b.w};
}

float sum_of_neighbours(const std::vector<float>& grid, std::size_t width, std::size_t i) {
  return (i >= width ? grid[i - width] : 0) + (i + width < grid.size() ? grid[i + width] : 0) +
         (i % width > 0 ? grid[i - 1] : 0) + (i % width + 1 < width ? grid[i + 1] : 0);
}

}  // namespace

void apply(cudaStream_t stream, Stencil stencil, const Array& in, Array& out) {
  const dim3 grid(stencil.width / 4 / kWarpSize, in.size() / stencil.width / kWarps);
  five_point_stencil<<<grid, dim3(kWarpSize, kWarps), 0, stream>>>(
      in.vectors(), out.vectors(), stencil.centre, stencil.neighbour);
  for (std::size_t i = 0; i < out.mirror.size(); ++i) {
    out.mirror[i] = stencil.centre * in.mirror[i] +
                    stencil.neighbour * sum_of_neighbours(in.mirror, stencil.width, i);
  }
}

void dot(cudaStream_t stream, const Array& left, const Array& right, Array& result) {
  dot_product<<<blocks_for(left), kThreads, 0, stream>>>(left.vectors(), right.vectors(),
                                                         result.data());
  for (float& total : result.mirror) {
    total += std::inner_product(left.mirror.begin(), left.mirror.end(), right.mirror.begin(), 0.0);
  }
}

void add_scaled(cudaStream_t stream, const Array& x, Ratio ratio, const Array& y, Array& out) {
  add_scaled_vector<<<blocks_for(out), kThreads, 0, stream>>>(x.vectors(), y.vectors(),
                                                              out.vectors(), ratio.numerator.data(),
                                                              ratio.denominator.data(), ratio.sign);
  for (std::size_t i = 0; i < out.mirror.size(); ++i) {
    const float factor = ratio.sign * ratio.numerator.mirror[0] / ratio.denominator.mirror[0];
    out.mirror[i] = x.mirror[i] + factor * y.mirror[i];
  }
}

}  // namespace programs
