// Reading one of the tracer's records.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "capture/record_format.hpp"
#include "isa/instruction.hpp"
#include "isa/lanes.hpp"

namespace gpusim::capture {

/// Above these bits, an address in shared or local memory names a window, not a place in it.
constexpr Address kWindowBytes = Address{1} << 24;

constexpr unsigned kMostValueBytes = 4 * record::kMostColumns;
using LaneValues = std::array<std::array<std::uint8_t, kMostValueBytes>, kWarpSize>;

/// One execution of a patched instruction. A view of its words.
struct Record {
  const record::Word* words = nullptr;
  std::uint32_t place = 0;  ///< Of the instruction in the kernel's code.
  LaneMask mask = 0;
  /// Where it starts among the launch's words, from 1. It orders the records of different warps.
  std::uint64_t position = 0;

  unsigned length() const { return record::length_of(*words); }
  record::Kind kind() const;
  std::uint32_t detail() const;
  /// For a record of a wait at a barrier.
  BarrierFields barrier() const {
    return {static_cast<std::uint8_t>(detail() % 16), true, detail() / 16};
  }
  unsigned set_count() const;
  /// Fills in the active lanes.
  void read_addresses(unsigned set, LaneArray& addresses) const;
  /// How many times 32 bits each lane's value has; 0 if it was not recorded.
  unsigned value_columns() const {
    return kind() <= record::Kind::Local || kind() == record::Kind::Remote ? detail() : 0;
  }
  /// Fills in what a load of that many bytes read, and returns the lanes for which that is known.
  LaneMask read_values(unsigned bytes, LaneValues& values) const;
  /// Whether this record repeats the earlier one's access, with some or all of its lanes.
  bool repeats(const Record& earlier) const;
};

/// Whether the words, as many as the first says, are a record that is safe to read.
bool is_whole_record(std::span<const record::Word> words);

}  // namespace gpusim::capture
