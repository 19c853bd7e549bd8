// The memory that a kernel sees. Every buffer and variable lies in the middle of a wide, otherwise
// empty range of addresses, so a stray access cannot land in another, and its range names the
// buffer that it missed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulate/program.hpp"
#include "isa/fault.hpp"
#include "isa/instruction.hpp"

namespace gpusim::ptx {

/// A generic address is an address in one space plus that space's window.
constexpr unsigned kWindowBits = 40;

constexpr Address window_of(Space space) {
  return space == Space::Global ? 0 : Address{static_cast<unsigned>(space)} << kWindowBits;
}

constexpr Space space_of(Address generic) {
  const Address window = generic >> kWindowBits << kWindowBits;
  for (const Space space : {Space::Shared, Space::Local, Space::Constant}) {
    if (window == window_of(space)) {
      return space;
    }
  }
  return Space::Global;
}

/// A function's address is this plus its place in its module.
constexpr Address kFirstFunction = Address{8} << kWindowBits;
/// Where a GPU keeps a kernel's parameters, and `__constant__` variables.
constexpr Address kFirstParameter = 0x210;
constexpr Address kUserConstants = Address{3} * kConstantBankBytes;

struct Buffer {
  std::string name;
  Address start = 0;  ///< As kernels and the host see it.
  Word size = 0;
  Address traced_start = 0;  ///< Where a GPU, which packs buffers together, would have it.
  /// Its size is rounded up to a word, as machine code may touch all of the last one.
  std::shared_ptr<std::uint8_t> data;
  /// Set once it is freed, to the source line if that is known. It then has no bytes.
  std::optional<std::string> freed_at;
  /// The last launch in which a thread wrote to it, by Memory::launches.
  std::uint64_t written_in = 0;

  std::span<std::uint8_t> bytes() const { return {data.get(), size}; }
  /// Leaves it zeroed.
  void resize(Word new_size);
};

/// "was freed at app.cu:31", or only "was freed", from a buffer's `freed_at`.
std::string was_freed(const std::string& where);

/// Throws InputError for a buffer that is larger than what is left of a memory's `room` bytes.
[[noreturn]] void refuse_size(const std::string& name, Word size, Word used, Word room);
/// Throws InputError for a buffer beyond the `most` that a memory holds.
[[noreturn]] void refuse_count(const std::string& name, std::size_t most);

/// Consecutive ranges of addresses, each of 2^bits bytes, and the buffer that each belongs to.
struct RangeTable {
  unsigned bits = 0;
  Address first = 0;  ///< The first range's address, shifted right by `bits`.
  std::vector<Buffer*> owners;

  Address start_of(std::size_t range) const { return (first + range) << bits; }
  Word half_range() const { return Word{1} << (bits - 1); }
  /// Null outside the table.
  Buffer* owner_of(Address address) const {
    const Address range = (address >> bits) - first;
    return range < owners.size() ? owners[range] : nullptr;
  }
};

}  // namespace gpusim::ptx
