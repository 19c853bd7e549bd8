#include "interconnect/messages.hpp"

#include <algorithm>

#include "base/bits.hpp"

namespace gpusim {

ByteMask ByteRange::bytes_in(Line line) const {
  ByteMask mask;
  const Address last = first + (bytes - 1);
  if (bytes > 0 && line > first_line() && line < last / kLineBytes) {
    mask.sectors.fill(~std::uint32_t{0});
    return mask;
  }
  for (unsigned sector = 0; sector < kSectorsPerLine && bytes > 0; ++sector) {
    const Address start = line * kLineBytes + Address{sector} * kSectorBytes;
    const Address from = std::max(first, start);
    const Address to = std::min(last, start + (kSectorBytes - 1));
    if (from <= to) {
      mask.sectors[sector] = static_cast<std::uint32_t>(
          low_bits(static_cast<unsigned>(to - from + 1)) << (from - start));
    }
  }
  return mask;
}

}  // namespace gpusim
