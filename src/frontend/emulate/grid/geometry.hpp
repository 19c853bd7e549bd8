#pragma once

#include <cstdint>

#include "base/bits.hpp"
#include "gpusim/kernel_info.hpp"
#include "isa/lanes.hpp"

namespace gpusim::ptx {

// CUDA's limits.
constexpr std::uint64_t kMostBlockThreads = 1024;
constexpr Dim3 kLargestBlock{1024, 1024, 64};
constexpr Dim3 kLargestGrid{2147483647, 65535, 65535};

struct Geometry {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_bytes = 0;

  unsigned warps() const {
    return static_cast<unsigned>(divide_up<std::uint64_t>(block.volume(), kWarpSize));
  }
};

}  // namespace gpusim::ptx
