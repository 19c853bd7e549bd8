#pragma once

// Kernels that move all their data with TMA: by tensor maps, and as plain bulk copies.

#include "pipeline.cuh"

/// One thread passes tiles through shared memory, with two loads and two stores under way.
template <typename Load, typename Store>
__device__ inline void relay(int tiles, Load load, Store store) {
  constexpr int kStages = 4;
  constexpr int kAhead = 2;
  __shared__ __align__(128) Tile stages[kStages];
  __shared__ Ring<kStages> ring;
  ring.open(1);
#pragma unroll 1
  for (int step = 0; step < tiles + kAhead; ++step) {
    if (step < tiles) {
      ptx::cp_async_bulk_wait_group_read(ptx::n32_t<kStages - kAhead - 1>{});
      expect_bytes(ring.full[step % kStages], sizeof(Tile));
      load(step, stages[step % kStages], ring.full[step % kStages]);
    }
    if (const int arrived = step - kAhead; arrived >= 0) {
      ring.wait_until_full(arrived);
      store(arrived, stages[arrived % kStages]);
      ptx::cp_async_bulk_commit_group();
    }
  }
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
}

/// A block of one thread copies a band of kTileRows rows.
__global__ void tma_copy(const __grid_constant__ CUtensorMap in,
                         const __grid_constant__ CUtensorMap out, int tiles) {
  const int row = blockIdx.x * kTileRows;
  relay(
      tiles,
      [&](int step, Tile& tile, std::uint64_t& mbarrier) {
        load_tile(tile, in, row, step * kTileColumns, mbarrier);
      },
      [&](int step, const Tile& tile) {
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &out,
                                  {step * kTileColumns, row}, tile);
      });
}

/// A block of one thread adds its run of tiles to one of `totals` runs. The L2 does the additions.
__global__ void tma_reduce(const Tile* in, Tile* out, int tiles, int totals) {
  relay(
      tiles,
      [&](int step, Tile& tile, std::uint64_t& mbarrier) {
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile,
                           in[blockIdx.x * tiles + step], sizeof(Tile), &mbarrier);
      },
      [&](int step, const Tile& tile) {
        ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add,
                                  out[blockIdx.x % totals * tiles + step][0], tile[0],
                                  sizeof(Tile));
      });
}

constexpr int kSquare = 32;  // a row is 128 bytes, the span of the widest swizzle
constexpr int kTransposeThreads = 128;

/// Where the 128-byte swizzle puts an element within its row.
__device__ inline int swizzled(int row, int column) {
  return column ^ (row % 8 * 4);
}

/// A block to a square. The swizzle avoids bank conflicts, and TMA clips the squares at the edges.
__global__ void tma_transpose(const __grid_constant__ CUtensorMap in,
                              const __grid_constant__ CUtensorMap out) {
  __shared__ __align__(1024) int before[kSquare][kSquare];
  __shared__ __align__(1024) int after[kSquare][kSquare];
  __shared__ Ring<1> ring;
  const int top = blockIdx.y * kSquare;
  const int left = blockIdx.x * kSquare;
  ring.open(1);
  if (threadIdx.x == 0) {
    load_tile(before, in, top, left, ring.claim(0, sizeof(before)));
  }
  ring.wait_until_full(0);
  const int row = lane_index();
#pragma unroll
  for (int first = 0; first < kSquare; first += kTransposeThreads / kWarpSize * 4) {
    const int column = first + threadIdx.x / kWarpSize * 4;
    const int4 four = *reinterpret_cast<const int4*>(&before[row][swizzled(row, column)]);
    after[column][swizzled(column, row)] = four.x;
    after[column + 1][swizzled(column + 1, row)] = four.y;
    after[column + 2][swizzled(column + 2, row)] = four.z;
    after[column + 3][swizzled(column + 3, row)] = four.w;
  }
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &out, {top, left}, after);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
  }
}
