// Single wgmma instructions: 64 rows by N columns, over 32 bytes of each operand's depth.
#pragma once

#include "hopper/block.cuh"

namespace probes {

enum class Input { Bf16, TransposedBf16, Fp8, Tf32 };
enum class Source { Shared, Registers };  ///< Where A is.

/// A warpgroup's operands, in the lower half of tiles(). Narrow products leave sums unused.
struct Operands {
  /// `swizzle` is its span in bytes, or 0.
  __device__ explicit Operands(unsigned swizzle = 128)
      : a(describe(tiles() + warp_id() / kWarpgroupWarps * 8 * kKiB, swizzle)),
        b(describe(tiles() + 32 * kKiB, swizzle)) {
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fragment.x), "=r"(fragment.y), "=r"(fragment.z), "=r"(fragment.w)
                 : "r"(tiles() + threadIdx.x * 16));
  }

  __device__ static std::uint64_t describe(unsigned address, unsigned swizzle) {
    // The modes 1, 2 and 3 swizzle 128, 64 and 32 bytes.
    const std::uint64_t mode = swizzle == 0 ? 0 : 8 - (31 - __clz(swizzle));
    const std::uint64_t leading = kLineBytes;
    const std::uint64_t stride = 8 * max(swizzle, 32);
    return (address & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | mode << 62;
  }

  float sums[128] = {};
  uint4 fragment;
  std::uint64_t a;
  std::uint64_t b;
};

/// Adds the product of slice `step` of the operands, out of four, to the sums.
template <unsigned kColumns, Input kInput, Source kSource>
__device__ void multiply(Operands& operands, unsigned step);

// An instruction names each of its sums, and must be one string literal.
#define PROBES_SUMS_8 "%0, %1, %2, %3"
#define PROBES_SUMS_16 PROBES_SUMS_8 ", %4, %5, %6, %7"
#define PROBES_SUMS_32 PROBES_SUMS_16 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define PROBES_SUMS_64                                                            \
  PROBES_SUMS_32                                                                  \
  ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, " \
  "%31"
#define PROBES_SUMS_128                                                                     \
  PROBES_SUMS_64                                                                            \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, " \
  "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define PROBES_SUMS_192                                                                     \
  PROBES_SUMS_128                                                                           \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, " \
  "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define PROBES_SUMS_256                                                                      \
  PROBES_SUMS_192                                                                            \
  ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, " \
  "%111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, "     \
  "%125, %126, %127"
#define PROBES_BIND_4(at) "+f"(sums[at]), "+f"(sums[at + 1]), "+f"(sums[at + 2]), "+f"(sums[at + 3])
#define PROBES_BIND_16(at) \
  PROBES_BIND_4(at), PROBES_BIND_4(at + 4), PROBES_BIND_4(at + 8), PROBES_BIND_4(at + 12)
#define PROBES_BIND_64(at) \
  PROBES_BIND_16(at), PROBES_BIND_16(at + 16), PROBES_BIND_16(at + 32), PROBES_BIND_16(at + 48)

#define PROBES_MULTIPLY(columns, input, source, types, rest)                                       \
  template <>                                                                                      \
  __device__ inline void multiply<columns, Input::input, Source::source>(Operands & operands,      \
                                                                         unsigned step) {          \
    auto& [sums, fragment, a, b] = operands;                                                       \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns types " {" PROBES_SUMS_##columns     \
                 "}, " rest ";"                                                                    \
                 : PROBES_BIND_64(0), PROBES_BIND_64(64)                                           \
                 : "l"(a + step % 4 * 2), "l"(b + step % 4 * 2), "r"(fragment.x), "r"(fragment.y), \
                   "r"(fragment.z), "r"(fragment.w));                                              \
  }
#define PROBES_FROM_BOTH(columns, input, types, transpose_a, transpose_b)                       \
  PROBES_MULTIPLY(columns, input, Shared, types, "%128, %129, 1, 1, 1" transpose_a transpose_b) \
  PROBES_MULTIPLY(columns, input, Registers, types,                                             \
                  "{%130, %131, %132, %133}, %129, 1, 1, 1" transpose_b)
#define PROBES_PRODUCTS(columns)                                               \
  PROBES_FROM_BOTH(columns, Bf16, "k16.f32.bf16.bf16", ", 0", ", 0")           \
  PROBES_FROM_BOTH(columns, TransposedBf16, "k16.f32.bf16.bf16", ", 1", ", 1") \
  PROBES_FROM_BOTH(columns, Fp8, "k32.f32.e4m3.e4m3", "", "")                  \
  PROBES_FROM_BOTH(columns, Tf32, "k8.f32.tf32.tf32", "", "")
PROBES_PRODUCTS(8)
PROBES_PRODUCTS(16)
PROBES_PRODUCTS(32)
PROBES_PRODUCTS(64)
PROBES_PRODUCTS(128)
PROBES_PRODUCTS(192)
PROBES_PRODUCTS(256)

__device__ inline void begin_products() {
  asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
}

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

template <unsigned kPending>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(kPending) : "memory");
}

/// A group of `kCount` products, after which at most `kPending` groups are under way.
template <unsigned kColumns, Input kInput, Source kSource, unsigned kCount, unsigned kPending>
struct Products {
  static constexpr unsigned kInGroup = kCount;

  __device__ static void run(Operands& operands) {
    begin_products();
#pragma unroll
    for (unsigned step = 0; step != kCount; ++step) {
      multiply<kColumns, kInput, kSource>(operands, step);
    }
    commit_products();
    wait_for_products<kPending>();
  }
};

__device__ inline void finish_products(Operands& operands) {
  wait_for_products<0>();
  asm volatile("" : "+f"(operands.sums[0]) : : "memory");
  keep(__float_as_uint(operands.sums[0]));
}

}  // namespace probes
