#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "base/bits.hpp"

namespace gpusim {

constexpr unsigned kWarpSize = 32;

using Address = std::uint64_t;
/// Bit i stands for lane i.
using LaneMask = std::uint32_t;
constexpr LaneMask kAllLanes = 0xffffffff;

/// An address for each lane, or each lane's distance from a base modulo 2^64.
using LaneArray = std::array<Address, kWarpSize>;

/// Where the lanes of one warp access memory. A view: it does not own the offsets.
struct LaneAddresses {
  static constexpr std::uint32_t kNoShape = 0xffffffff;

  LaneMask mask = 0;  ///< The lanes that have an address; the other offsets mean nothing.
  /// Within a kernel, equal shapes have equal offsets, so that what follows from a pattern
  /// (sectors, bank conflicts) is worked out once. Patterns that do not recur have kNoShape.
  std::uint32_t shape = kNoShape;
  Address base = 0;
  const LaneArray* offsets = nullptr;

  Address operator[](unsigned lane) const { return base + (*offsets)[lane]; }
};

/// Each lane's distance from lane 0 when they lie `stride` apart.
inline LaneArray strided_offsets(Address stride) {
  LaneArray offsets;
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
  for (const int lane : SetBits(others)) {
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
