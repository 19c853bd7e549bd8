#pragma once

#include <array>
#include <cstdint>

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

}  // namespace gpusim
