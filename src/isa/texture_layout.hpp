#pragma once

#include <cstdint>

#include "isa/lanes.hpp"

namespace gpusim {

/// Where a texel lies in a two-dimensional array: tiles of 64 bytes by 8 rows, in Z order, each
/// made of sectors of 16 bytes by 2 rows.
inline Address tiled_offset(std::uint64_t byte_in_row, std::uint64_t row) {
  const std::uint64_t in_sector = row % 2 * 16 + byte_in_row % 16;
  const std::uint64_t sector = byte_in_row / 32 % 2 * 8 + row / 2 % 4 * 2 + byte_in_row / 16 % 2;
  std::uint64_t tile = 0;
  for (unsigned bit = 0; (row / 8 | byte_in_row / 64) >> bit != 0 && bit < 32; ++bit) {
    tile |= (row / 8 >> bit & 1) << (2 * bit) | (byte_in_row / 64 >> bit & 1) << (2 * bit + 1);
  }
  return tile * 512 + sector * 32 + in_sector;
}

}  // namespace gpusim
