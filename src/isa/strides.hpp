#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "isa/lanes.hpp"

namespace gpusim {

/// Each lane's distance from lane 0 when they lie `stride` apart.
inline LaneArray strided_offsets(Address stride) {
  LaneArray offsets;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled just below.
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = lane * stride;
  }
  return offsets;
}

/// The stride, modulo 2^64, if every lane in the mask is at some base + lane * stride.
inline std::optional<Address> stride_of(const LaneAddresses& addresses) {
  const LaneMask others = addresses.mask & (addresses.mask - 1);
  if (others == 0) {
    return 0;
  }
  const int first = std::countr_zero(addresses.mask);
  const int second = std::countr_zero(others);
  const auto distance = static_cast<std::int64_t>(addresses[second] - addresses[first]);
  const auto stride = static_cast<Address>(distance / (second - first));
  for (LaneMask rest = others; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (addresses[lane] != addresses[first] + (lane - first) * stride) {
      return std::nullopt;
    }
  }
  return stride;
}

/// The lowest `count` lanes.
constexpr LaneMask first_lanes(std::uint64_t count) {
  return count >= kWarpSize ? kAllLanes : (LaneMask{1} << count) - 1;
}

}  // namespace gpusim
