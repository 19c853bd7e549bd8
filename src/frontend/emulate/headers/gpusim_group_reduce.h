// Stands in for cooperative_groups/reduce.h.
#pragma once

#include "cooperative_groups.h"

namespace cooperative_groups {

// clang-format off
template <typename T> struct plus { GPUSIM_DEVICE T operator()(T a, T b) const { return a + b; } };
template <typename T> struct less { GPUSIM_DEVICE T operator()(T a, T b) const { return b < a ? b : a; } };
template <typename T> struct greater { GPUSIM_DEVICE T operator()(T a, T b) const { return a < b ? b : a; } };

template <unsigned kSize, typename Parent, typename T, typename Combine>
GPUSIM_DEVICE T reduce(const thread_block_tile<kSize, Parent>& tile, T value, Combine combine) {
  for (int distance = kSize / 2; distance > 0; distance /= 2) {
    value = combine(value, tile.shfl_xor(value, distance));
  }
  return value;
}
// clang-format on

}  // namespace cooperative_groups
