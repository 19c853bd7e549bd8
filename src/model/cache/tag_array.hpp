#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "cache/set_directory.hpp"

namespace gpusim {

/// A set-associative tag array with an `Entry` for each line. Finding a key touches two lines of
/// the host's cache: its set in the directory, and its own way.
template <typename Entry>
class TagArray : public SetDirectory {
 public:
  using SetDirectory::SetDirectory;

  /// Empties the cache and gives it a shape. Costs nothing for each set unless the cache grows.
  void reset(std::uint32_t sets, std::uint32_t ways) {
    reset_sets(sets, ways);
    slots_.resize(std::max(slots_.size(), std::size_t{sets} * ways));
  }

  Slot find(const Place& place) const {
    for (const unsigned way : SetBits(likely_ways(place))) {
      const Slot slot = slot_of(place.set, way);
      if (key(slot) == place.key) {
        return slot;
      }
    }
    return kAbsent;
  }

  /// Puts the place's key in a slot of its set, with a fresh entry.
  void assign(const Place& place, Slot slot) {
    slots_[index_of(slot)] = {place.key, {}};
    mark(place, slot);
  }

  std::uint64_t key(Slot slot) const { return slots_[index_of(slot)].key; }
  Entry& operator[](Slot slot) { return slots_[index_of(slot)].entry; }
  const Entry& operator[](Slot slot) const { return slots_[index_of(slot)].entry; }

  void host_prefetch_slot(Slot slot) const { host_prefetch(&slots_[index_of(slot)]); }
  void host_prefetch_ways(std::uint32_t set) const {
    host_prefetch(&slots_[index_of(slot_of(set, 0))], ways() * sizeof(Way));
  }
  void host_prefetch_way_and_set(Slot slot) const {
    host_prefetch_slot(slot);
    host_prefetch_set(set_of(slot));
  }
  /// The slot that a key probably has, or else will take.
  Slot likely_slot(const Place& place) const {
    const std::uint64_t likely = likely_ways(place);
    return likely != 0 ? slot_of(place.set, lowest_bit(likely)) : by_rank(place, ways() - 1);
  }

 private:
  struct Way {
    std::uint64_t key = 0;
    Entry entry{};
  };

  std::vector<Way, Unwritten<Way>> slots_;
};

}  // namespace gpusim
