#pragma once

// A warp-specialised bf16 product (sm_90a). The first warpgroup loads tiles with TMA, and each of
// the others multiplies 64 rows of them with wgmma, straight from shared memory.

#include <cuda_bf16.h>

#include "pipeline.cuh"

constexpr int kGroupThreads = 4 * kWarpSize;
constexpr int kGroupRows = 64;
constexpr int kStageDepth = 64;  // a row is 128 bytes, the span of the widest swizzle
constexpr int kProductDepth = 16;
constexpr int kSwizzleBytes = 1024;  // the pattern repeats after eight rows

/// Describes a matrix whose rows are 128 bytes long and swizzled.
__device__ inline std::uint64_t descriptor_of(const __nv_bfloat16* first) {
  constexpr std::uint64_t kLayout = 1ULL << 62 | (kSwizzleBytes / 16ULL) << 32 | 1 << 16;
  return kLayout | __cvta_generic_to_shared(first) % (1 << 18) / 16;
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN_SUMS(i) FOUR_SUMS(i), FOUR_SUMS(i + 4), FOUR_SUMS(i + 8), FOUR_SUMS(i + 12)

/// Puts a (64 x 16) * b (16 x 64) in the warpgroup's sums, or adds it to them unless `adds` is 0.
__device__ inline void start_product(float (&sums)[32], std::uint64_t a, std::uint64_t b,
                                     int adds) {
  asm volatile(
      "{ .reg .pred adds; setp.ne.b32 adds, %34, 0;"
      "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
      "%32, %33, adds, 1, 1, 0, 0; }"
      : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16)
      : "l"(a), "l"(b), "r"(adds));
}

/// The same with 128 columns.
__device__ inline void start_product(float (&sums)[64], std::uint64_t a, std::uint64_t b,
                                     int adds) {
  asm volatile(
      "{ .reg .pred adds; setp.ne.b32 adds, %66, 0;"
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "%64, %65, adds, 1, 1, 0, 0; }"
      : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32), SIXTEEN_SUMS(48)
      : "l"(a), "l"(b), "r"(adds));
}

#undef SIXTEEN_SUMS
#undef FOUR_SUMS

/// A block computes a square of kSide rows. The blocks of a cluster share their columns.
template <int kSide, int kStages, int kCluster>
struct Product {
  static constexpr int kConsumers = kSide / kGroupRows;
  static constexpr int kThreads = (kConsumers + 1) * kGroupThreads;

  struct Stage {
    __nv_bfloat16 a[kSide][kStageDepth];
    __nv_bfloat16 b[kSide][kStageDepth];
  };
  Stage stages[kStages];
  Ring<kStages, kCluster> ring;

  __device__ void produce(const CUtensorMap& a, const CUtensorMap& b, int steps) {
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      Stage& stage = stages[step % kStages];
      std::uint64_t& full = ring.claim(step, sizeof(Stage));
      load_tile(stage.a, a, blockIdx.x * kSide, step * kStageDepth, full);
      load_tile<kCluster>(stage.b, b, blockIdx.y * kSide, step * kStageDepth, full);
    }
  }

  /// A step's products start before those of the step before it are waited for.
  __device__ void consume(float (&sums)[kSide / 2], int first_row, int steps) {
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Stage& stage = stages[step % kStages];
      ring.wait_until_full(step);
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (int k = 0; k < kStageDepth; k += kProductDepth) {
        start_product(sums, descriptor_of(&stage.a[first_row][k]), descriptor_of(&stage.b[0][k]),
                      step + k);
      }
      asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
      asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
      if (step > 0) {
        ring.release(step - 1);
      }
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    // The compiler must not read a sum before that wait.
#pragma unroll
    for (float& sum : sums) {
      asm volatile("" : "+f"(sum)::"memory");
    }
  }
};

/// In each eight columns a lane holds two neighbours of one row, and two from eight rows down.
template <int kCount>
__device__ inline void store_sums(const float (&sums)[kCount], float* corner, int columns) {
  const int row = threadIdx.x % kGroupThreads / kWarpSize * 16 + lane_index() / 4;
  float* first = corner + row * columns + lane_index() % 4 * 2;
#pragma unroll
  for (int i = 0; i < kCount; i += 2) {
    *reinterpret_cast<float2*>(first + i % 4 * 4 * columns + i / 4 * 8) = {sums[i], sums[i + 1]};
  }
}

/// c = a * b, with b stored by columns.
template <typename Block, int kSide = Block::kConsumers* kGroupRows>
__global__ void __launch_bounds__(Block::kThreads, 1)
    matmul_wgmma(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                 float* c, int columns, int steps) {
  extern __shared__ __align__(kSwizzleBytes) char memory[];
  Block& block = *reinterpret_cast<Block*>(memory);
  block.ring.open(Block::kConsumers * kGroupThreads / kWarpSize);
  // The shuffle tells the compiler that the whole warp takes one side.
  const int group = __shfl_sync(kAllLanes, threadIdx.x / kGroupThreads, 0);
  if (group == 0) {
    if constexpr (Block::kConsumers > 1) {
      asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    }
    if (threadIdx.x == 0) {
      block.produce(a, b, steps);
    }
    block.ring.close();
  } else {
    if constexpr (Block::kConsumers > 1) {
      asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    }
    const int first_row = (group - 1) * kGroupRows;
    float sums[kSide / 2];
    block.consume(sums, first_row, steps);
    store_sums(sums, c + (blockIdx.x * kSide + first_row) * columns + blockIdx.y * kSide, columns);
    block.ring.close();
  }
}
