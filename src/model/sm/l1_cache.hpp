#pragma once

#include <cstdint>
#include <optional>

#include "base/pool.hpp"
#include "isa/instruction.hpp"
#include "policy/cache_policies.hpp"
#include "rules/sectors.hpp"
#include "rules/tag_array.hpp"

namespace gpusim {

/// The contents of an L1: sectored lines, and the accesses that wait for sectors on their way.
/// A miss takes its line at once and holds it until the data comes.
class L1Cache {
 public:
  struct Lookup {
    SectorMask missing = 0;  ///< To be fetched: those neither here nor on their way.
    bool waits = false;      ///< Whether fill() will name the waiter.
    /// To be given to fill() with the missing sectors. Absent if every line of the set awaits data,
    /// in which case the sectors go straight to the reader and are not kept.
    std::optional<std::uint32_t> ticket;
  };

  /// Where a request's line is, or where the policies would put it.
  struct Plan {
    SetDirectory::Place place;
    /// Absent if the line is not to be kept, or if every line of the set awaits data.
    SetDirectory::Slot slot = SetDirectory::kAbsent;
    bool found = false;
    bool bypasses = false;
    SectorMask valid = 0;
    SectorMask pending = 0;

    bool has_line() const { return slot != SetDirectory::kAbsent; }
    unsigned way() const { return SetDirectory::way_of(slot); }
    SectorMask present() const { return valid | pending; }
  };

  struct Evicted {
    Line line = 0;
    SectorMask dirty = 0;
  };

  /// Empties the cache. No fetch may be outstanding.
  void reset(std::uint64_t bytes, std::uint32_t ways);
  std::uint32_t sets() const { return lines_.sets(); }

  /// Changes nothing and returns nothing if the read needs a fetch and `may_fetch` is false.
  std::optional<Lookup> read(Line line, SectorMask sectors, CachePolicy policy,
                             std::uint32_t waiter, bool may_fetch);

  /// A write that goes through only decides what later reads find.
  void write(Line line, SectorMask whole_sectors, bool allocate);
  /// Forgets sectors that are changed elsewhere, as by an atomic.
  void invalidate(Line line, SectorMask sectors);

  // Policies settle a line's place first, so that read() and write() then find it there.
  /// Changes nothing.
  Plan plan(const policy::RequestView& request, const policy::CachePolicies& policies,
            bool may_allocate);
  /// Puts the line in the slot that a plan found for it.
  Evicted replace(const Plan& plan);
  void await(SetDirectory::Slot slot, SectorMask sectors) {
    lines_[slot].pending |= sectors;
    pending_ways(SetDirectory::set_of(slot)) |= bit(SetDirectory::way_of(slot));
  }
  void mark_dirty(SetDirectory::Slot slot, SectorMask sectors) { lines_[slot].dirty |= sectors; }

  /// Takes in fetched sectors, and calls `wake` with each waiter that now has all of its own.
  template <typename Wake>
  void fill(std::uint32_t ticket, SectorMask sectors, Wake wake) {
    Entry& entry = lines_[ticket];
    entry.valid |= sectors;
    entry.pending = without(entry.pending, sectors);
    if (entry.pending == 0) {
      pending_ways(SetDirectory::set_of(ticket)) &= ~bit(SetDirectory::way_of(ticket));
    }
    waiters_.erase_if(entry.waiters, [&](Waiter& waiter) {
      waiter.sectors = without(waiter.sectors, sectors);
      if (waiter.sectors == 0) {
        wake(waiter.id);
      }
      return waiter.sectors == 0;
    });
  }

  // These only have the host load what the calls above will need.
  void prefetch_set(Line line) const {
    const std::uint32_t set = lines_.set_for(line);
    prefetch_line(SetDirectory::slot_of(set, 0));
  }
  void prefetch_line(std::uint32_t ticket) const {
    lines_.prefetch_slot(ticket);
    lines_.prefetch_set(SetDirectory::set_of(ticket));
  }
  void list_memory(HotMemory& memory) const { waiters_.list_memory(memory); }

 private:
  struct Waiter {
    std::uint32_t id = 0;
    SectorMask sectors = 0;
  };

  struct Entry {
    PoolList waiters;
    SectorMask valid = 0;
    SectorMask pending = 0;
    SectorMask dirty = 0;
  };

  SetDirectory::Place locate(Line line) { return lines_.locate(lines_.set_for(line), line); }
  SetDirectory::Slot least_recent_free(const SetDirectory::Place& place);
  SetDirectory::Slot allocate(const SetDirectory::Place& place);
  /// A bit for each way of a set that awaits data.
  std::uint64_t& pending_ways(std::uint32_t set) { return lines_.owner_word(set, 0); }

  TagArray<Entry> lines_{1};
  Pool<Waiter> waiters_;
};

}  // namespace gpusim
