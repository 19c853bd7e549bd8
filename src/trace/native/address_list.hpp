#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/lanes.hpp"
#include "trace/native/varint.hpp"

/// Addresses that have no shape, written out lane by lane.
namespace gpusim {

/// Room enough for any list, and for the eight-byte stores that write it.
constexpr std::size_t kMaxListBytes = 2 + kWarpSize * kMaxVarintBytes + 8;

/// Writes the lanes' distances from the lowest address, which it returns. The mask is not empty.
Address put_address_list(std::uint8_t*& cursor, const LaneAddresses& addresses);

/// Reads them back, with 0 for lanes outside the mask; false if the list is malformed or passes
/// `end`. It may look at up to 16 bytes beyond `end`.
bool take_address_list(const std::uint8_t*& cursor, const std::uint8_t* end, LaneMask mask,
                       LaneArray& offsets);

}  // namespace gpusim
