#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/bits.hpp"
#include "base/host_prefetcher.hpp"
#include "rules/sectors.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// What a read shares with an earlier read of its line from the same GPC.
enum class Sharing : std::uint8_t {
  Nothing,
  Lookup,  ///< It needs a reply of its own, since one reply reaches each SM only once.
  Reply,
};

/// A read that other SMs of its GPC may join, so that one multicast reply serves them all.
struct MulticastGroup {
  std::uint16_t gpc = 0;
  std::uint16_t sm = 0;
  SectorMask sectors = 0;
  std::uint8_t room = 0;  ///< How many more reads may join.

  /// Adds a read of the same line, if it may join.
  Sharing admit(const MulticastGroup& other) {
    if (room == 0 || other.room == 0 || other.gpc != gpc || other.sectors != sectors) {
      return Sharing::Nothing;
    }
    --room;
    return other.sm == sm ? Sharing::Lookup : Sharing::Reply;
  }
};

/// The reads that a slice has just answered, in a direct-mapped table. They can still be joined for
/// a short while, because reads merge in the interconnect, some way in front of the slice.
class RecentReads {
 public:
  explicit RecentReads(std::uint32_t entries) : recent_(entries) {}

  void clear() { std::ranges::fill(recent_, Entry{}); }

  void remember(Line line, const MulticastGroup& read, Cycle until) {
    entry_for(line, read) = {line, until, read};
  }

  Sharing admit(Line line, const MulticastGroup& read, Cycle arrival) {
    Entry& entry = entry_for(line, read);
    return entry.line == line && arrival < entry.until ? entry.read.admit(read) : Sharing::Nothing;
  }

  void list_working_set(WorkingSet& memory) const { memory.add(recent_); }

 private:
  struct Entry {
    Line line = 0;
    Cycle until = 0;
    MulticastGroup read;
  };

  Entry& entry_for(Line line, const MulticastGroup& read) {
    return recent_[hash_below(recent_.size(), line * 64 + read.gpc)];
  }

  std::vector<Entry> recent_;
};

}  // namespace gpusim
