#include "trace/native/address_list.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "base/bits.hpp"
#include "trace/native/stream_format.hpp"

namespace gpusim {
namespace {

using stream_format::kListOfSteps;
using stream_format::kMaxPackedBits;

std::size_t packed_size(std::size_t count, unsigned bits) {
  return (count * bits + 7) / 8;
}

void put_packed(std::uint8_t*& cursor, std::span<const Address> values, unsigned bits) {
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  for (const Address value : values) {
    pending |= value << pending_bits;
    pending_bits += bits;
    std::memcpy(cursor, &pending, sizeof pending);
    cursor += pending_bits / 8;
    pending >>= pending_bits / 8 * 8;
    pending_bits %= 8;
  }
  if (pending_bits > 0) {
    *cursor++ = static_cast<std::uint8_t>(pending);
  }
}

std::size_t size_as_steps(std::span<const Address> values) {
  std::size_t size = 0;
  Address previous = 0;
  for (const Address value : values) {
    size += (std::bit_width(zigzag(value - previous) | 1) + 6) / 7;
    previous = value;
  }
  return size;
}

void put_steps(std::uint8_t*& cursor, std::span<const Address> values) {
  Address previous = 0;
  for (const Address value : values) {
    put_varint(cursor, zigzag(value - previous));
    previous = value;
  }
}

}  // namespace

Address put_address_list(std::uint8_t*& cursor, const LaneAddresses& addresses) {
  LaneArray storage{};
  std::size_t count = 0;
  for (const unsigned lane : SetBits(addresses.mask)) {
    storage[count++] = addresses[lane];
  }
  const std::span values(storage.data(), count);
  const Address lowest = *std::ranges::min_element(values);
  Address used_bits = 0;
  for (Address& value : values) {
    value -= lowest;
    used_bits |= value;
  }
  const int shift = used_bits == 0 ? 0 : std::countr_zero(used_bits);
  for (Address& value : values) {
    value >>= shift;
  }
  *cursor++ = static_cast<std::uint8_t>(shift);

  // Steps suit addresses that ascend or cluster, and zstd shrinks them further, so they win near
  // ties. Scattered addresses are smallest at a fixed width.
  const auto bits = static_cast<unsigned>(std::bit_width(used_bits >> shift));
  if (bits <= kMaxPackedBits && packed_size(count, bits) * 8 <= size_as_steps(values) * 7) {
    *cursor++ = static_cast<std::uint8_t>(bits);
    put_packed(cursor, values, bits);
  } else {
    *cursor++ = kListOfSteps;
    put_steps(cursor, values);
  }
  return lowest;
}

bool take_address_list(const std::uint8_t*& cursor, const std::uint8_t* end, LaneMask mask,
                       LaneArray& offsets) {
  if (end - cursor < 2) {
    return false;
  }
  const unsigned shift = *cursor++ % 64;
  const unsigned bits = *cursor++;
  if (mask != kAllLanes) {
    offsets.fill(0);
  }
  if (bits == kListOfSteps) {
    Address value = 0;
    for (LaneMask rest = mask; rest != 0 && cursor <= end; rest &= rest - 1) {
      value += unzigzag(take_varint(cursor));
      offsets[std::countr_zero(rest)] = value << shift;
    }
    return cursor <= end;
  }
  const std::size_t size = packed_size(std::popcount(mask), bits);
  if (bits > kMaxPackedBits || size > static_cast<std::size_t>(end - cursor)) {
    return false;
  }
  const std::uint64_t field = bit(bits) - 1;
  unsigned position = 0;
  for (const unsigned lane : SetBits(mask)) {
    const std::uint8_t* place = cursor + position / 8;
    const std::uint64_t word = take_fixed<std::uint64_t>(place) >> (position % 8);
    offsets[lane] = (word & field) << shift;
    position += bits;
  }
  cursor += size;
  return true;
}

}  // namespace gpusim
