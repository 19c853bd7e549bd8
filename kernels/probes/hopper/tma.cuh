// Single TMA instructions. Each kind finds a tile of a buffer by its number, with `locate`, and is
// then called on that place to move its `bytes` between global memory and `shared`.
#pragma once

#include <cuda.h>

#include "hopper/block.cuh"

namespace probes {

constexpr unsigned kElementBytes = 2;

/// How a buffer is cut into tiles. Sizes are powers of two.
struct Tiling {
  unsigned row_bytes = kLineBytes;
  unsigned rows = 64;
  unsigned pitch = 0;         ///< From one row to the next; 0 packs them.
  unsigned swizzle = 0;       ///< Its span in bytes.
  unsigned skew = 0;          ///< Bytes by which the rows are off their natural alignment.
  unsigned rows_outside = 0;  ///< Of each tile, in three dimensions or more.
  CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;

  unsigned bytes() const { return row_bytes * rows; }
};

/// Tiles of `bytes` whose rows are at most a line long.
Tiling packed_tiling(unsigned bytes);

struct Tensor {
  Tensor(const Buffer& buffer, unsigned rank, const Tiling& tiling);

  __device__ int2 locate(unsigned index) const {
    return make_int2((index & (1 << across_bits) - 1) * width + skew,
                     (index >> across_bits) * height);
  }

  CUtensorMap map;
  unsigned bytes;
  unsigned across_bits;  ///< The logarithm of how many tiles lie side by side.
  unsigned width;        ///< In elements, as are the next three.
  unsigned height;
  unsigned skew;
  unsigned first_row;
};

#define PROBES_TENSOR_LOAD(shape, suffix, rest, ...)                                \
  asm volatile("cp.async.bulk.tensor." shape ".mbarrier::complete_tx::bytes" suffix \
               " [%0], [%1, " rest ";"                                              \
               :                                                                    \
               : "r"(shared), "l"(&map), "r"(barrier.address), __VA_ARGS__          \
               : "memory")

__device__ inline void load_2d(const CUtensorMap& map, unsigned shared, Mbarrier barrier, int x,
                               int y) {
  PROBES_TENSOR_LOAD("2d.shared::cluster.global", "", "{%3, %4}], [%2]", "r"(x), "r"(y));
}

template <unsigned kRank>
struct TiledLoad : Tensor {
  TiledLoad(const Buffer& buffer, const Tiling& tiling) : Tensor(buffer, kRank, tiling) {}

  __device__ void operator()(int2 place, unsigned shared, Mbarrier barrier) const {
    const auto [x, last] = place;
    if constexpr (kRank == 2) {
      load_2d(map, shared, barrier, x, last);
    } else if constexpr (kRank == 3) {
      PROBES_TENSOR_LOAD("3d.shared::cluster.global", "", "{%3, %4, %5}], [%2]", "r"(x),
                         "r"(first_row), "r"(last));
    } else if constexpr (kRank == 4) {
      PROBES_TENSOR_LOAD("4d.shared::cluster.global", "", "{%3, %4, 0, %5}], [%2]", "r"(x),
                         "r"(first_row), "r"(last));
    } else {
      PROBES_TENSOR_LOAD("5d.shared::cluster.global", "", "{%3, %4, 0, 0, %5}], [%2]", "r"(x),
                         "r"(first_row), "r"(last));
    }
  }
};

struct MulticastLoad : Tensor {
  MulticastLoad(const Buffer& buffer, const Tiling& tiling, unsigned blocks)
      : Tensor(buffer, 2, tiling), mask((1 << blocks) - 1) {}

  __device__ void operator()(int2 place, unsigned shared, Mbarrier barrier) const {
    PROBES_TENSOR_LOAD("2d.shared::cluster.global", ".multicast::cluster", "{%3, %4}], [%2], %5",
                       "r"(place.x), "r"(place.y), "h"(mask));
  }

  std::uint16_t mask;
};

/// A tile is an image, whose pixels are the rows.
struct Im2colLoad {
  Im2colLoad(const Buffer& buffer, const Tiling& tiling);

  __device__ unsigned locate(unsigned index) const { return index; }

  __device__ void operator()(unsigned index, unsigned shared, Mbarrier barrier) const {
    PROBES_TENSOR_LOAD("4d.shared::cluster.global.im2col", "", "{0, 0, 0, %3}], [%2], {%4, %4}",
                       "r"(index), "h"(std::uint16_t{0}));
  }

  CUtensorMap map;
  unsigned bytes;
};
#undef PROBES_TENSOR_LOAD

struct Bulk {
  Bulk(const Buffer& buffer, const Tiling& tiling) : base(buffer.data()), bytes(tiling.bytes()) {}
  __device__ char* locate(unsigned index) const { return base + std::size_t{index} * bytes; }

  char* base;
  unsigned bytes;
};

struct BulkLoad : Bulk {
  using Bulk::Bulk;
  __device__ void operator()(char* place, unsigned shared, Mbarrier barrier) const {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(shared), "l"(place), "r"(bytes), "r"(barrier.address)
        : "memory");
  }
};

struct BulkStore : Bulk {
  using Bulk::Bulk;
  __device__ void operator()(char* place, unsigned shared) const {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 :
                 : "l"(place), "r"(shared), "r"(bytes)
                 : "memory");
  }
};

struct BulkFloatAdd : Bulk {
  using Bulk::Bulk;
  __device__ void operator()(char* place, unsigned shared) const {
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;"
                 :
                 : "l"(place), "r"(shared), "r"(bytes)
                 : "memory");
  }
};

/// A reduction adds bf16 elements.
template <bool kReduces>
struct TiledStore : Tensor {
  TiledStore(const Buffer& buffer, const Tiling& tiling) : Tensor(buffer, 2, tiling) {}

  __device__ void operator()(int2 place, unsigned shared) const {
    if constexpr (kReduces) {
      asm volatile(
          "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];"
          :
          : "l"(&map), "r"(place.x), "r"(place.y), "r"(shared)
          : "memory");
    } else {
      asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                   :
                   : "l"(&map), "r"(place.x), "r"(place.y), "r"(shared)
                   : "memory");
    }
  }
};

__device__ inline void commit_stores() {
  asm volatile("cp.async.bulk.commit_group;" : : : "memory");
}

/// Until all but `kPending` groups have left shared memory.
template <unsigned kPending>
__device__ void wait_for_store_reads() {
  asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(kPending) : "memory");
}

__device__ inline void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group 0;" : : : "memory");
}

/// Which tiles one thread moves, round and round.
struct Route {
  __device__ unsigned tile(unsigned round) const { return first + (round & count - 1); }

  unsigned first;
  unsigned count;  ///< A power of two.
};

/// Where a tile goes. Tiles in flight may overlap there, since nothing reads them.
__device__ inline unsigned slot(unsigned round, unsigned bytes, unsigned room = kTileBytes) {
  return tiles() + (round * max(bytes, kKiB) & room - 1);
}

/// Keeps `depth` loads in flight, each on its own mbarrier, and returns the window's count.
template <typename Copy>
__device__ unsigned stream_loads(const Copy& copy, Route route, unsigned depth,
                                 unsigned first_barrier) {
  constexpr unsigned kRoom = kTileBytes / 2;  // The lower half is left to other work.
  Window window;
  unsigned round = 0;
  unsigned stage = 0;
  unsigned phase = 1;  // A new mbarrier counts as having ended an odd phase.
#pragma unroll 1
  for (unsigned draining = 0; draining < depth;) {
    const Mbarrier barrier = Mbarrier::number(first_barrier + stage);
    barrier.wait(phase);
    if (window.is_open()) {
      barrier.arrive_expecting(copy.bytes);
      copy(copy.locate(route.tile(round)), kRoom + slot(round, copy.bytes, kRoom), barrier);
      ++round;
      window.count_round();
    } else {
      ++draining;
    }
    if (++stage == depth) {
      stage = 0;
      ++phase;
    }
  }
  return window.rounds();
}

}  // namespace probes
