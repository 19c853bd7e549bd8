#pragma once

#include <cstdint>

#include "cache/tag_array.hpp"
#include "config/gpu_config.hpp"
#include "rules/sectors.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// One TLB, with LRU replacement. An entry covers an aligned run of pages. Up to 64 entries are
/// fully associative, and more form sets of 16.
class Tlb {
 public:
  enum class Outcome : std::uint8_t {
    Hit,
    ColdMiss,  ///< The entry took an empty way.
    Miss,      ///< It evicted another.
  };

  struct Lookup {
    Outcome outcome;
    Time& ready;  ///< When the entry's translation is known. After a miss the caller sets it.
  };

  Tlb(const TlbLevelConfig& level, std::uint64_t page_size);

  void clear();
  /// A miss allocates its entry at once.
  Lookup look_up(Line line) {
    // Most requests use the same entry as the one before.
    if (line - last_first_line_ < lines_in_entry_ && last_slot_ != SetDirectory::kAbsent) {
      return {Outcome::Hit, entries_[last_slot_]};
    }
    return search(line / lines_in_entry_);
  }

 private:
  [[gnu::noinline]] Lookup search(std::uint64_t key);

  std::uint64_t lines_in_entry_;
  std::uint32_t ways_;
  std::uint32_t sets_;
  Line last_first_line_ = 0;
  SetDirectory::Slot last_slot_ = SetDirectory::kAbsent;
  TagArray<Time> entries_;
};

}  // namespace gpusim
