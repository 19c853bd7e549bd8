#pragma once

#include <cstdint>

#include "base/pool.hpp"
#include "cache/tag_array.hpp"
#include "rules/sectors.hpp"

namespace gpusim {

/// Local memory lies far above any address that a program uses.
constexpr Line kLocalRegion = Line{1} << 56;

struct L1Line {
  PoolList mshr_targets;
  SectorMask valid = 0;
  SectorMask pending = 0;  ///< Being fetched.
  SectorMask dirty = 0;
};

/// The L1's tag array, of sectored lines. It allocates on a miss: the line takes its way at once,
/// and that way is reserved until the data arrives.
class L1Tags : public TagArray<L1Line> {
 public:
  L1Tags() : TagArray(/*state_words=*/1) {}

  /// Empties the array. No fetch may be outstanding.
  void resize(std::uint64_t bytes, std::uint32_t ways);

  /// An H100 spreads every power-of-two stride evenly over its sets, as a remainder by a prime
  /// does. It has conflicts among the short runs of local memory, as a random hash does.
  std::uint32_t set_of_line(Line line) const {
    const bool by_remainder = has_prime_sets_ && line < kLocalRegion;
    return by_remainder ? static_cast<std::uint32_t>(line % sets()) : set_for(line);
  }
  Place place_of(Line line) { return locate(set_of_line(line), line); }

  /// A mask of the ways that can be replaced, since they await no data.
  std::uint64_t unreserved_ways(std::uint32_t set) const {
    return low_bits(ways()) & ~state_word(set, 0);
  }

  void reserve(Slot slot, SectorMask sectors) {
    (*this)[slot].pending |= sectors;
    state_word(set_of(slot), 0) |= bit(way_of(slot));
  }

  void fill(Slot slot, SectorMask sectors) {
    L1Line& line = (*this)[slot];
    line.valid |= sectors;
    line.pending = without(line.pending, sectors);
    if (line.pending == 0) {
      state_word(set_of(slot), 0) &= ~bit(way_of(slot));
    }
  }

  void invalidate(Slot slot, SectorMask sectors) {
    (*this)[slot].valid = without((*this)[slot].valid, sectors);
  }

  /// Dirty sectors stay, since they are local memory, of which no other cache has a newer copy.
  void invalidate_all() {
    for_each_slot([this](Slot slot) { (*this)[slot].valid &= (*this)[slot].dirty; });
  }

 private:
  bool has_prime_sets_ = false;
};

}  // namespace gpusim
