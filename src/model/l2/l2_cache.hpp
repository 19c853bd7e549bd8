#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/pool.hpp"
#include "config/gpu_config.hpp"
#include "policy/cache_policies.hpp"
#include "rules/sectors.hpp"
#include "rules/tag_array.hpp"

namespace gpusim {

/// The contents of one slice of the L2, with no clock: sectored lines, written back, with byte
/// masks for sectors that have been written in part and never read.
class L2Cache {
 public:
  using Place = SetDirectory::Place;
  using Slot = SetDirectory::Slot;
  static constexpr Slot kAbsent = SetDirectory::kAbsent;

  /// What DRAM must do for a line.
  struct Chore {
    Line line = 0;
    Slot slot = kAbsent;  ///< Absent if the line has left the cache.
    SectorMask fill = 0;  ///< To be read, to complete partly written sectors.
    SectorMask write = 0;
  };

  explicit L2Cache(const L2Config& config);

  void clear();

  std::uint32_t sets() const { return set_count_; }
  std::uint32_t set_for(std::uint64_t index) const { return lines_.set_for(index); }
  Place locate(std::uint32_t set, Line line) { return lines_.locate(set, line); }
  Slot find(const Place& place) const { return lines_.find(place); }
  void touch(Slot slot, bool evict_first) {
    evict_first ? lines_.demote(slot) : lines_.touch(slot);
  }

  SectorMask valid(Slot slot) const { return lines_[slot].valid; }
  /// Here or on their way.
  SectorMask present(Slot slot) const { return lines_[slot].valid | lines_[slot].pending; }
  /// The slice's list of those who wait for the line's sectors.
  PoolList& waiters(Slot slot) { return lines_[slot].waiters; }

  /// The slot that a new line would take, or kAbsent if too many of the set's lines await data.
  /// A copy leaves one way to the home lines, which wait only for DRAM: were both partitions' sets
  /// full of copies, each would wait for the other.
  Slot victim(const Place& place, bool for_copy) const;
  /// The same, by the choice of a policy.
  Slot victim(const Place& place, bool for_copy, const policy::CachePolicies& policies,
              const policy::RequestView& request) const;
  bool dirty(Slot slot) const { return (ways_that_are(Dirty, slot) & way_bit(slot)) != 0; }
  /// Puts the place's line in `slot`, and returns what must be done for the line that was there.
  Chore replace(const Place& place, Slot slot);

  void await(Slot slot, SectorMask sectors);
  void fill(Slot slot, SectorMask sectors);
  void invalidate(Slot slot, SectorMask sectors);

  /// Writes to a copy, which is never dirty, as the write goes on to the line's home.
  void write_copy(Slot slot, SectorMask whole_sectors) { lines_[slot].valid |= whole_sectors; }
  void write(Slot slot, SectorMask sectors, const ByteMask& bytes);
  void mark_dirty(Slot slot, SectorMask sectors);

  /// A set holds only so many dirty lines, and fewer that are partly written. If it is over either
  /// limit, this writes back the least recently used such line, which stays in the cache.
  std::optional<Chore> tidy(const Place& place);
  /// Cleans a dirty line, which stays in the cache.
  Chore write_back(Slot slot);

  // These only have the host load what the calls above will need.
  void prefetch_set(std::uint32_t set) const { lines_.prefetch_set(set); }
  void prefetch_likely_slot(const Place& place, bool partial_write) const {
    const Slot slot = lines_.likely_slot(place);
    lines_.prefetch_slot(slot);
    if (partial_write && !written_.empty()) {
      prefetch(&written_[lines_.index_of(slot)]);
    }
  }
  void prefetch_slot(Slot slot) const { lines_.prefetch_slot(slot); }

 private:
  struct Entry {
    PoolList waiters;
    SectorMask valid = 0;
    SectorMask pending = 0;
    SectorMask dirty = 0;
    SectorMask partial = 0;  ///< Dirty, but neither valid nor pending.
  };

  /// For each of these a set has a word, with a bit for each way that has such a sector.
  enum State : unsigned { Pending, Dirty, Partial };
  static constexpr unsigned kStateCount = 3;

  static std::uint64_t way_bit(Slot slot) { return bit(SetDirectory::way_of(slot)); }
  std::uint64_t& ways_that_are(State state, Slot in_set) {
    return lines_.owner_word(SetDirectory::set_of(in_set), state);
  }
  std::uint64_t ways_that_are(State state, Slot in_set) const {
    return lines_.owner_word(SetDirectory::set_of(in_set), state);
  }
  std::uint64_t free_ways(std::uint32_t set) const {
    return low_bits(ways_) & ~lines_.owner_word(set, Pending);
  }
  Slot least_recent(const Place& place, std::uint64_t ways) const;
  void set_partial(Slot slot, SectorMask partial);
  Chore clean(Slot slot);

  std::uint32_t set_count_;
  std::uint32_t ways_;
  unsigned dirty_limit_;
  unsigned partial_limit_;
  TagArray<Entry> lines_{kStateCount};
  /// For each slot with a partial sector, the bytes that have been written. Empty until one has.
  std::vector<ByteMask, Unwritten<ByteMask>> written_;
};

}  // namespace gpusim
