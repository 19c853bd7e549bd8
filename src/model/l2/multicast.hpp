#pragma once

#include <array>
#include <cstdint>

#include "base/bits.hpp"
#include "rules/sectors.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// A read that reads by other SMs of its cluster may join, so that one reply serves them all.
struct SharedRead {
  std::uint16_t cluster = 0;
  std::uint16_t sm = 0;
  SectorMask sectors = 0;
  std::uint8_t seats = 0;

  /// Takes a seat for a read of the same line, if it may have one.
  bool admit(const SharedRead& other) {
    const bool admitted =
        seats > 0 && other.cluster == cluster && other.sm != sm && other.sectors == sectors;
    seats = static_cast<std::uint8_t>(seats - (admitted ? 1 : 0));
    return admitted;
  }
};

/// The reads that a slice has just answered. They can still be joined for a short while, as the
/// point at which reads merge lies a little way in front of the slice.
class RecentReads {
 public:
  void clear() { recent_.fill({}); }

  void remember(Line line, const SharedRead& read, Cycle until) {
    recent_[place_of(line, read)] = {line, until, read};
  }

  bool admit(Line line, const SharedRead& read, Cycle arrival) {
    Entry& entry = recent_[place_of(line, read)];
    return entry.line == line && arrival < entry.until && entry.read.admit(read);
  }

 private:
  static constexpr unsigned kIndexBits = 7;

  struct Entry {
    Line line = 0;
    Cycle until = 0;
    SharedRead read;
  };

  static std::size_t place_of(Line line, const SharedRead& read) {
    return scramble(line * 64 + read.cluster) >> (64 - kIndexBits);
  }

  std::array<Entry, 1U << kIndexBits> recent_{};
};

}  // namespace gpusim
