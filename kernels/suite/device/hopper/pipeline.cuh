#pragma once

// The pipeline that Hopper's kernels are built on: one thread fills a ring of stages in shared
// memory with TMA, and mbarriers pass each stage to the consuming warps and back.

#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdint>
#include <cuda/ptx>

#include "../common.cuh"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

__device__ inline void wait_for_phase(std::uint64_t& mbarrier, int phase) {
  while (!ptx::mbarrier_try_wait_parity(&mbarrier, phase & 1)) {
  }
}

/// The mbarrier's one arrival. The phase ends when this many bytes have been copied.
__device__ inline void expect_bytes(std::uint64_t& mbarrier, std::uint32_t bytes) {
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &mbarrier,
                                 bytes);
}

/// With several blocks to a cluster, each loads its share of the rows and multicasts it to all.
template <int kCluster = 1, typename T, int kRows, int kColumns>
__device__ inline void load_tile(T (&tile)[kRows][kColumns], const CUtensorMap& map, int row,
                                 int column, std::uint64_t& mbarrier) {
  if constexpr (kCluster == 1) {
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, {column, row},
                              &mbarrier);
  } else {
    const int first = cg::this_cluster().block_rank() * (kRows / kCluster);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile[first], &map,
                              {column, row + first}, &mbarrier, (1U << kCluster) - 1);
  }
}

/// The mbarriers of a ring. Step n uses stage n % kStages. In a cluster, a stage is empty once the
/// consumers of every block have left it, because a multicast writes to them all.
template <int kStages, int kCluster = 1>
struct Ring {
  std::uint64_t full[kStages];
  std::uint64_t empty[kStages];

  /// Every thread calls this.
  __device__ void open(int consumer_warps) {
    if (threadIdx.x == 0) {
      for (int stage = 0; stage < kStages; ++stage) {
        ptx::mbarrier_init(&full[stage], 1);
        ptx::mbarrier_init(&empty[stage], consumer_warps * kCluster);
      }
      ptx::fence_proxy_async(ptx::space_shared);
    }
    if constexpr (kCluster == 1) {
      __syncthreads();
    } else {
      cg::this_cluster().sync();
    }
  }

  /// Every thread calls this too: a block must outlive the other blocks' arrivals.
  __device__ void close() {
    if constexpr (kCluster > 1) {
      cg::this_cluster().sync();
    }
  }

  /// Waits for the step's stage to be empty, and gives the mbarrier for its copies.
  __device__ std::uint64_t& claim(int step, std::uint32_t bytes) {
    if (step >= kStages) {
      wait_for_phase(empty[step % kStages], step / kStages - 1);
    }
    expect_bytes(full[step % kStages], bytes);
    return full[step % kStages];
  }

  __device__ void wait_until_full(int step) {
    wait_for_phase(full[step % kStages], step / kStages);
  }

  /// A whole warp calls this when it has finished with the step's stage.
  __device__ void release(int step) {
    __syncwarp();
    if (lane_index() >= kCluster) {
      return;
    }
    if constexpr (kCluster == 1) {
      ptx::mbarrier_arrive(&empty[step % kStages]);
    } else {
      // cuda::ptx has this arrival only with the cluster's scope, which adds a costly fence.
      asm volatile(
          "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
          "  mbarrier.arrive.shared::cluster.b64 _, [remote]; }"
          :
          : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&empty[step % kStages]))),
            "r"(lane_index())
          : "memory");
    }
  }
};

constexpr int kTileRows = 32;
constexpr int kTileColumns = 64;
using Tile = int[kTileRows][kTileColumns];

constexpr int kSummingWarps = 4;
constexpr int kPipelineThreads = (kSummingWarps + 1) * kWarpSize;

/// Each block adds up a band of kTileRows rows; the blocks of a cluster have the same band.
template <int kStages, int kCluster>
__global__ void sum_bands(const __grid_constant__ CUtensorMap matrix, int* sums, int tiles) {
  __shared__ __align__(128) Tile stages[kStages];
  __shared__ Ring<kStages, kCluster> ring;
  constexpr int kConsumers = kSummingWarps * kWarpSize;
  ring.open(kSummingWarps);
  if (threadIdx.x < kConsumers) {
    int sum = 0;
#pragma unroll 1
    for (int step = 0; step < tiles; ++step) {
      ring.wait_until_full(step);
      const auto* vectors = reinterpret_cast<const int4*>(stages[step % kStages]);
#pragma unroll
      for (int first = 0; first < sizeof(Tile) / sizeof(int4); first += kConsumers) {
        sum += component_sum(vectors[first + threadIdx.x]);
      }
      ring.release(step);
    }
    sum = warp_sum(sum);
    if (lane_index() == 0) {
      atomicAdd(&sums[blockIdx.x], sum);
    }
  } else if (threadIdx.x == kConsumers) {
#pragma unroll 1
    for (int step = 0; step < tiles; ++step) {
      load_tile<kCluster>(stages[step % kStages], matrix, blockIdx.x / kCluster * kTileRows,
                          step * kTileColumns, ring.claim(step, sizeof(Tile)));
    }
  }
  ring.close();
}
