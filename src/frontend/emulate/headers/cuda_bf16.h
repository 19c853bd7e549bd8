// The upper half of a float.
#pragma once

#include "gpusim_halves.h"

struct __nv_bfloat16 {
  unsigned short bits;

  __nv_bfloat16() = default;
  template <typename Number, typename = decltype(float(Number()))>
  GPUSIM_ANYWHERE __nv_bfloat16(Number number) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(float(number)));
#else
    const float x = float(number);
    const unsigned word = __builtin_bit_cast(unsigned, x);
    bits = x != x ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;  // To the nearest, or even.
#endif
  }
  GPUSIM_ANYWHERE operator float() const {
    return __builtin_bit_cast(float, unsigned{bits} << 16);
  }
};

// Before sm_90 there is only a multiply-add, which is given 1, -1 or -0 as the operand k.
#define GPUSIM_BF16_16(bits) "0x" bits
#define GPUSIM_BF16_32(bits) "0x" bits bits
#define GPUSIM_BF16(pair, width, bits, operands)                                             \
  "{.reg .b" #width " k; mov.b" #width " k, " GPUSIM_BF16_##width(bits) "; fma.rn.bf16" pair \
                                                                        " %0, " operands ";}"
#define GPUSIM_BF16_SUM(pair, width) GPUSIM_BF16(pair, width, "3f80", "%1, k, %2")
#define GPUSIM_BF16_DIFFERENCE(pair, width) GPUSIM_BF16(pair, width, "bf80", "%2, k, %1")
#define GPUSIM_BF16_PRODUCT(pair, width) GPUSIM_BF16(pair, width, "8000", "%1, %2, k")

GPUSIM_HALVES(__nv_bfloat16, bfloat16, "bf16", GPUSIM_BF16_SUM, GPUSIM_BF16_DIFFERENCE,
              GPUSIM_BF16_PRODUCT)

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
