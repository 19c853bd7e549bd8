#pragma once

// Working sets on either side of each cache, and kernels with too few warps to hide any latency.

#include "common.cuh"

/// Every block reads the whole array `passes` times, so the array is each L1's working set. Each
/// pass is weighted, which keeps the compiler from merging them.
__global__ void sweep_by_block(const uint4* __restrict__ in, unsigned* __restrict__ sums, int count,
                               int passes) {
  unsigned sum = 0;
  for (int pass = 1; pass <= passes; ++pass) {
#pragma unroll 4
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      sum += pass * component_sum(in[i]);
    }
  }
  sums[thread_index()] = sum;
}

/// The grid reads the array `passes` times. Blocks trade shares between passes, so that only the L2
/// can have the data.
__global__ void sweep_by_grid(const uint4* __restrict__ in, unsigned* __restrict__ sums, int count,
                              int passes) {
  unsigned sum = 0;
  for (int pass = 1; pass <= passes; ++pass) {
    const int share = (blockIdx.x + 37 * pass) % gridDim.x;
#pragma unroll 4
    for (int i = share * blockDim.x + threadIdx.x; i < count; i += thread_count()) {
      sum += pass * component_sum(in[i]);
    }
  }
  sums[thread_index()] = sum;
}

constexpr int kLoadsPerThread = 4;

/// Each row of the grid is one pass over the array, a block to a tile. Blocks start in order, so
/// the passes follow each other as the steps of an iterative method do. The L1 is passed by.
__global__ void sweep_in_waves(const uint4* __restrict__ in, unsigned* __restrict__ sums) {
  const uint4* tile = in + blockIdx.x * blockDim.x * kLoadsPerThread;
  unsigned sum = 0;
#pragma unroll
  for (int load = 0; load < kLoadsPerThread; ++load) {
    sum += component_sum(__ldcg(&tile[load * blockDim.x + threadIdx.x]));
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) {
    atomicAdd(&sums[blockIdx.x], sum);
  }
}

/// One thread follows a linked list. Each load needs the one before: time is latency alone.
__global__ void chase_pointers(const int* next, int* last, int hops) {
  int node = 0;
  for (int hop = 0; hop < hops; ++hop) {
    node = next[node];
  }
  *last = node;
}

/// Reverses each block's elements through dynamic shared memory. Asking for much more than it needs
/// limits how many blocks share an SM.
__global__ void reverse_blocks(const float* __restrict__ in, float* __restrict__ out) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = staged[blockDim.x - 1 - threadIdx.x];
}
