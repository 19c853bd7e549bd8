// Warp-wide matrix products on the tensor cores, made of PTX's mma.sync. That multiplies a tile of
// 16 rows (8 of doubles) by one of 8 columns, so a product is one instruction for each 8 columns.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// clang-format off
namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <typename T> struct __gpusim_stored { using type = T; };
template <> struct __gpusim_stored<precision::tf32> { using type = float; };

template <typename Use, int kM, int kN, int kK, typename T, typename Layout = void>
struct fragment {
  using element_type = T;
  using storage_element_type = typename __gpusim_stored<T>::type;

  static constexpr bool kIsSum = __is_same(Use, accumulator);
  /// A product of 8 rows by 32 columns is made as its transpose, in which b is on the left.
  static constexpr bool kIsTransposed = kM == 8 && kN == 32;
  static constexpr bool kIsLeft = !kIsSum && __is_same(Use, matrix_a) != kIsTransposed;
  static constexpr int kRows = kIsTransposed ? kN : kM;
  static constexpr int kColumns = kIsTransposed ? kM : kN;
  /// How many neighbours in a row, or along k, a lane holds.
  static constexpr int kRun = kIsSum ? 2 : sizeof(storage_element_type) < 4 ? 4 / sizeof(storage_element_type) : 1;
  static constexpr int kTileRows = kRows < 16 ? kRows : 16;

  enum { num_elements = (kIsSum ? kRows * kColumns : kIsLeft ? kRows * kK : kColumns * kK) / 32,
         num_storage_elements = num_elements };

  __align__(8) storage_element_type x[num_elements];

  /// Whether a run lies side by side in memory.
  static GPUSIM_DEVICE bool has_runs(bool by_columns) {
    return by_columns == (kIsSum ? kIsTransposed : __is_same(Use, matrix_b));
  }

  /// Where the first element of this lane's run is in memory.
  static GPUSIM_DEVICE unsigned offset(int run, unsigned stride, bool by_columns) {
    const unsigned lane = __nvvm_read_ptx_sreg_laneid();
    constexpr int kHalves = kIsSum || kIsLeft ? kTileRows / 8 : 1;
    constexpr int kSteps = kIsSum ? kColumns / 8 : kK / (4 * kRun);
    const unsigned across = lane / 4 + 8 * (run % kHalves) + 8 * kHalves * (run / (kHalves * kSteps));
    const unsigned along = kRun * (lane % 4 + 4 * (run / kHalves % kSteps));
    return has_runs(by_columns) ? across * stride + along : along * stride + across;
  }

  template <bool kStores, typename Element>
  GPUSIM_DEVICE void move(Element* memory, unsigned stride, bool by_columns) {
    constexpr int kBytes = kRun * sizeof(Element);
#pragma unroll
    for (int run = 0; run < num_elements / kRun; ++run) {
      Element* const start = memory + offset(run, stride, by_columns);
      if (has_runs(by_columns)) {
        copy<kStores, kBytes>(x + run * kRun, start);
        continue;
      }
#pragma unroll
      for (int place = 0; place < kRun; ++place) {
        copy<kStores, sizeof(Element)>(x + run * kRun + place, start + place * stride);
      }
    }
  }

  template <bool kStores, int kBytes>
  static GPUSIM_DEVICE void copy(void* held, const void* memory) {
    typedef __gpusim_words<kBytes> __attribute__((may_alias, aligned(kBytes))) Words;
    if constexpr (kStores) {
      __builtin_memcpy((Words*)memory, held, kBytes);
    } else {
      __builtin_memcpy(held, (const Words*)memory, kBytes);
    }
  }
};

template <typename Fragment, typename Value>
GPUSIM_DEVICE void fill_fragment(Fragment& to, const Value& value) {
  for (auto& element : to.x) {
    element = value;
  }
}

template <typename Use, int kM, int kN, int kK, typename T, typename Layout>
GPUSIM_DEVICE void load_matrix_sync(fragment<Use, kM, kN, kK, T, Layout>& to, const typename __gpusim_stored<T>::type* from,
                                    unsigned stride, layout_t layout = layout_t(__is_same(Layout, col_major))) {
  to.template move<false>(from, stride, layout == mem_col_major);
}

template <int kM, int kN, int kK, typename T>
GPUSIM_DEVICE void store_matrix_sync(T* to, fragment<accumulator, kM, kN, kK, T> from, unsigned stride, layout_t layout) {
  from.template move<true>(to, stride, layout == mem_col_major);
}

#define GPUSIM_MMA(shape, types) "mma.sync.aligned." shape ".row.col." types
#define GPUSIM_FOUR(code, x) code(x[0]), code(x[1]), code(x[2]), code(x[3])
#define GPUSIM_TILE(T, Sum, code, shape, types)                                                      \
  GPUSIM_DEVICE void __gpusim_tile(T*, Sum* d, const unsigned* a, const unsigned* b) {                \
    asm volatile(GPUSIM_MMA(shape, types) " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : GPUSIM_FOUR(code, d) : GPUSIM_FOUR("r", a), "r"(b[0]), "r"(b[1]));                \
  }
#define GPUSIM_BYTE_TILE(T, type)                                                                    \
  GPUSIM_DEVICE void __gpusim_tile(T*, int* d, const unsigned* a, const unsigned* b) {                \
    asm volatile(GPUSIM_MMA("m16n8k16", "s32." type "." type ".s32") " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
                 : GPUSIM_FOUR("+r", d) : "r"(a[0]), "r"(a[1]), "r"(b[0]));                          \
  }

GPUSIM_TILE(half, float, "+f", "m16n8k16", "f32.f16.f16.f32")
GPUSIM_TILE(__nv_bfloat16, float, "+f", "m16n8k16", "f32.bf16.bf16.f32")
GPUSIM_TILE(precision::tf32, float, "+f", "m16n8k8", "f32.tf32.tf32.f32")
GPUSIM_BYTE_TILE(signed char, "s8")
GPUSIM_BYTE_TILE(unsigned char, "u8")

GPUSIM_DEVICE void __gpusim_tile(half*, half* sums, const unsigned* a, const unsigned* b) {
  unsigned d[2];
  __builtin_memcpy(d, sums, sizeof d);
  asm volatile(GPUSIM_MMA("m16n8k16", "f16.f16.f16.f16") " {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
               : "+r"(d[0]), "+r"(d[1]) : GPUSIM_FOUR("r", a), "r"(b[0]), "r"(b[1]));
  __builtin_memcpy(sums, d, sizeof d);
}

GPUSIM_DEVICE void __gpusim_tile(double*, double* d, const unsigned* a, const unsigned* b) {
  asm volatile(GPUSIM_MMA("m8n8k4", "f64.f64.f64.f64") " {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(d[0]), "+d"(d[1]) : "d"(__hiloint2double(a[1], a[0])), "d"(__hiloint2double(b[1], b[0])));
}

template <int kM, int kN, int kK, typename T, typename Sum, typename LayoutA, typename LayoutB>
GPUSIM_DEVICE void mma_sync(fragment<accumulator, kM, kN, kK, Sum>& d, const fragment<matrix_a, kM, kN, kK, T, LayoutA>& a,
                            const fragment<matrix_b, kM, kN, kK, T, LayoutB>& b, const fragment<accumulator, kM, kN, kK, Sum>& c) {
  using Sums = fragment<accumulator, kM, kN, kK, Sum>;
  constexpr int kDown = Sums::kRows / Sums::kTileRows;
  constexpr int kAcross = Sums::kColumns / 8;
  unsigned left[(Sums::kIsTransposed ? sizeof b.x : sizeof a.x) / 4];
  unsigned right[(Sums::kIsTransposed ? sizeof a.x : sizeof b.x) / 4];
  __builtin_memcpy(left, Sums::kIsTransposed ? b.x : a.x, sizeof left);
  __builtin_memcpy(right, Sums::kIsTransposed ? a.x : b.x, sizeof right);
  d = c;
#pragma unroll
  for (int tile = 0; tile < kDown * kAcross; ++tile) {
    __gpusim_tile((T*)nullptr, d.x + tile * Sums::kTileRows / 4, left + tile / kAcross * sizeof left / (4 * kDown),
                  right + tile % kAcross * sizeof right / (4 * kAcross));
  }
}

GPUSIM_DEVICE float __float_to_tf32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
}

}  // namespace nvcuda::wmma
// clang-format on
