// The upper half of a float.
#pragma once

#include "gpusim_halves.h"

struct __nv_bfloat16 {
  unsigned short bits;

  __nv_bfloat16() = default;
  template <typename Number, typename = decltype(float(Number()))>
  GPUSIM_ANYWHERE __nv_bfloat16(Number number) {
#ifdef __CUDA_ARCH__  // Host code never runs.
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(float(number)));
#endif
  }
  GPUSIM_ANYWHERE operator float() const {
    return __builtin_bit_cast(float, unsigned{bits} << 16);
  }
};

GPUSIM_HALVES(__nv_bfloat16, bfloat16, "bf16")

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
