// Half precision.
#pragma once

#include "gpusim_halves.h"

struct __half {
  __fp16 value;

  __half() = default;
  template <typename Number, typename = decltype(float(Number()))>
  GPUSIM_ANYWHERE __half(Number number) : value(float(number)) {}
  GPUSIM_ANYWHERE operator float() const { return value; }
};

GPUSIM_HALVES(__half, half, "f16")

using half = __half;
using half2 = __half2;
