// Operations that are bound by bandwidth.

#include <algorithm>

#include "device/common.cuh"
#include "suite/operations.cuh"

namespace programs {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kItems = 4;  ///< Vectors that a thread has in flight.
constexpr unsigned kTileVectors = kThreads * kItems;
static_assert(kTileVectors * sizeof(float4) == kTileBytes);

unsigned tiles_of(const Array& array) {
  return array.bytes() / kTileBytes;
}

__device__ unsigned vector_index(unsigned tile, unsigned item) {
  return tile * kTileVectors + item * kThreads + threadIdx.x;
}

__host__ __device__ float ramp(float first, unsigned index) {
  return first + 0x1p-24F * index;
}

__host__ __device__ float affine(float value) {
  return 1.01F * value + 0.1F;
}

__global__ void generate_ramp(float4* out, float first) {
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned index = vector_index(blockIdx.x, item);
    const float value = ramp(first, index);
    out[index] = {value, value + 1, value + 2, value + 3};
  }
}

__global__ void transform_tiles(const float4* in, float4* out, unsigned tiles) {
#pragma unroll 1
  for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    float4 values[kItems];
#pragma unroll
    for (unsigned item = 0; item < kItems; ++item) {
      values[item] = in[vector_index(tile, item)];
    }
#pragma unroll
    for (unsigned item = 0; item < kItems; ++item) {
      const float4 v = values[item];
      out[vector_index(tile, item)] = {affine(v.x), affine(v.y), affine(v.z), affine(v.w)};
    }
  }
}

__global__ void average_pairs(const float4* left, const float4* right, float4* out) {
  const float4 a = left[thread_index()];
  const float4 b = right[thread_index()];
  out[thread_index()] = {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2, (a.w + b.w) / 2};
}

/// Each warp sums a contiguous part.
__global__ void sum_parts(const float4* in, float* sums) {
  const unsigned warp = thread_index() / kWarpSize;
  float total = 0;
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    total += component_sum(in[(warp * kItems + item) * kWarpSize + lane_index()]);
  }
  total = warp_sum(total);
  if (lane_index() == 0) {
    sums[warp] = total;
  }
}

/// `size` is a power of two.
__global__ void add_to_totals(const float* __restrict__ in, float* totals, unsigned size) {
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned index = vector_index(blockIdx.x, item);
    atomicAdd(&totals[index & (size - 1)], in[index]);
  }
}

}  // namespace

void generate(cudaStream_t stream, Array& out, float first) {
  generate_ramp<<<tiles_of(out), kThreads, 0, stream>>>(out.vectors(), first);
  for (std::size_t i = 0; i < out.mirror.size(); ++i) {
    out.mirror[i] = ramp(first, i / 4) + i % 4;
  }
}

void transform(cudaStream_t stream, const Array& in, Array& out, unsigned blocks) {
  const unsigned tiles = tiles_of(in);
  const unsigned grid = blocks == 0 ? tiles : blocks;
  transform_tiles<<<grid, kThreads, 0, stream>>>(in.vectors(), out.vectors(), tiles);
  std::transform(in.mirror.begin(), in.mirror.end(), out.mirror.begin(), affine);
}

void average(cudaStream_t stream, const Array& left, const Array& right, Array& out) {
  average_pairs<<<tiles_of(out) * kItems, kThreads, 0, stream>>>(left.vectors(), right.vectors(),
                                                                 out.vectors());
  for (std::size_t i = 0; i < out.mirror.size(); ++i) {
    out.mirror[i] = (left.mirror[i] + right.mirror[i]) / 2;
  }
}

void sum(cudaStream_t stream, const Array& in, Array& sums) {
  sum_parts<<<tiles_of(in), kThreads, 0, stream>>>(in.vectors(), sums.data());
  std::fill(sums.mirror.begin(), sums.mirror.end(), 0.0F);
  for (std::size_t i = 0; i < in.mirror.size(); ++i) {
    sums.mirror[i / kBytesPerSum] += in.mirror[i];
  }
}

void accumulate(cudaStream_t stream, const Array& in, Array& totals) {
  add_to_totals<<<in.size() / (kThreads * kItems), kThreads, 0, stream>>>(in.data(), totals.data(),
                                                                          totals.size());
  for (std::size_t i = 0; i < in.mirror.size(); ++i) {
    totals.mirror[i % totals.size()] += in.mirror[i];
  }
}

void copy(cudaStream_t stream, const Array& in, Array& out) {
  check(cudaMemcpyAsync(out.data(), in.data(), in.bytes(), cudaMemcpyDeviceToDevice, stream));
  out.mirror = in.mirror;
}

void clear(cudaStream_t stream, Array& out) {
  check(cudaMemsetAsync(out.data(), 0, out.bytes(), stream));
  std::fill(out.mirror.begin(), out.mirror.end(), 0.0F);
}

}  // namespace programs
