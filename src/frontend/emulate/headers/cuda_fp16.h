// Half precision.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDA_ARCH__
using __gpusim_fp16 = __fp16;
#else
/// The routines that clang would call to convert on the host are not in every system's libraries.
struct __gpusim_fp16 {
  unsigned short bits;

  __gpusim_fp16() = default;
  GPUSIM_ANYWHERE __gpusim_fp16(float x) : bits(__builtin_signbit(x) ? 0x8000 : 0) {
    const float size = __builtin_fabsf(x);
    if (!(size < 65520)) {
      bits = x != x ? 0x7fff : bits | 0x7c00;
      return;
    }
    int exponent = 0;
    for (; exponent < 29 && size >= unit(exponent) * 2048; ++exponent) {
    }
    // The leading one of the significand carries into the exponent's field.
    bits |= (exponent << 10) + int(__builtin_rintf(size / unit(exponent)));
  }
  GPUSIM_ANYWHERE operator float() const {
    const int field = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const float size = field == 31  ? (fraction == 0 ? __builtin_inff() : __builtin_nanf(""))
                       : field == 0 ? fraction * unit(0)
                                    : (fraction + 1024) * unit(field - 1);
    return bits >> 15 ? -size : size;
  }
  /// The value of a significand's last bit.
  static GPUSIM_ANYWHERE float unit(int exponent) { return float(1 << exponent) / (1 << 24); }
};
#endif

struct __half {
  __gpusim_fp16 value;

  __half() = default;
  template <typename Number, typename = decltype(float(Number()))>
  GPUSIM_ANYWHERE __half(Number number) : value(float(number)) {}
  GPUSIM_ANYWHERE operator float() const { return value; }
};

using half = __half;

#ifdef __CUDA__
#include "gpusim_halves.h"

#define GPUSIM_F16_SUM(pair, width) "add.f16" pair " %0, %1, %2;"
#define GPUSIM_F16_DIFFERENCE(pair, width) "sub.f16" pair " %0, %1, %2;"
#define GPUSIM_F16_PRODUCT(pair, width) "mul.f16" pair " %0, %1, %2;"

GPUSIM_HALVES(__half, half, "f16", GPUSIM_F16_SUM, GPUSIM_F16_DIFFERENCE, GPUSIM_F16_PRODUCT)

using half2 = __half2;
#else
inline __half __float2half(float x) {
  return x;
}
inline float __half2float(__half x) {
  return x;
}
#endif
