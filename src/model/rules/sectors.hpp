#pragma once

#include <array>
#include <cstdint>

#include "config/line_size.hpp"
#include "isa/lanes.hpp"

namespace gpusim {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kSectorBytes = 32;
constexpr unsigned kSectorsPerLine = kLineBytes / kSectorBytes;

/// The oldest GPUs serve the halves of a warp apart.
constexpr unsigned kHalfWarpSize = kWarpSize / 2;
constexpr std::array<LaneMask, 2> kHalfWarps = {0x0000ffff, 0xffff0000};

/// An address divided by kLineBytes.
using Line = std::uint64_t;

/// Bit i stands for sector i of a line.
using SectorMask = std::uint8_t;
constexpr SectorMask kAllSectors = 0xf;

constexpr unsigned count_sectors(SectorMask sectors) {
  // Hexadecimal digit i is the number of bits set in i.
  constexpr std::uint64_t kCounts = 0x4332322132212110;
  return (kCounts >> (4 * sectors)) & 0xf;
}

constexpr std::uint64_t bytes_of(SectorMask sectors) {
  return std::uint64_t{count_sectors(sectors)} * kSectorBytes;
}

constexpr SectorMask without(SectorMask sectors, SectorMask removed) {
  return static_cast<SectorMask>(sectors & ~removed);
}

/// Some bytes of a line: a bit for each, a word for each sector.
struct ByteMask {
  std::array<std::uint32_t, kSectorsPerLine> sectors{};

  /// The sectors of which every byte is set.
  constexpr SectorMask whole_sectors() const {
    if ((sectors[0] & sectors[1] & sectors[2] & sectors[3]) == 0xffffffff) {
      return kAllSectors;
    }
    unsigned whole = 0;
    for (unsigned sector = 0; sector < kSectorsPerLine; ++sector) {
      whole |= (sectors[sector] == 0xffffffff ? 1U : 0U) << sector;
    }
    return static_cast<SectorMask>(whole);
  }

  /// The sectors of which any byte is set.
  constexpr SectorMask touched_sectors() const {
    unsigned touched = 0;
    for (unsigned sector = 0; sector < kSectorsPerLine; ++sector) {
      touched |= (sectors[sector] != 0 ? 1U : 0U) << sector;
    }
    return static_cast<SectorMask>(touched);
  }

  constexpr ByteMask& operator|=(const ByteMask& other) {
    for (unsigned sector = 0; sector < kSectorsPerLine; ++sector) {
      sectors[sector] |= other.sectors[sector];
    }
    return *this;
  }
};

/// The turns that a write takes on a port that moves one sector a turn. If it writes any sector in
/// part, its byte mask takes one more.
constexpr unsigned write_turns(SectorMask sectors, const ByteMask& bytes) {
  return count_sectors(sectors) + (sectors == bytes.whole_sectors() ? 0 : 1);
}

}  // namespace gpusim
