#include "l2/l2_cache.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpusim {
namespace {

unsigned share_of(std::uint32_t ways, double share) {
  return static_cast<unsigned>(std::lround(ways * share));
}

}  // namespace

L2Cache::L2Cache(const L2Config& config)
    : set_count_(config.enabled ? static_cast<std::uint32_t>(config.size / config.slices /
                                                             kLineBytes / config.ways)
                                : 1),
      ways_(config.ways),
      dirty_limit_(share_of(config.ways, config.dirty_share)),
      partial_limit_(share_of(config.ways, config.partial_share)) {
  clear();
}

void L2Cache::clear() {
  lines_.reset(set_count_, ways_);
}

L2Cache::Slot L2Cache::least_recent(const Place& place, std::uint64_t ways) const {
  return lines_.least_recent(place, [ways](Slot slot) { return (ways & way_bit(slot)) != 0; });
}

L2Cache::Slot L2Cache::victim(const Place& place, bool for_copy) const {
  const std::uint64_t free = free_ways(place.set);
  if (for_copy && (free & (free - 1)) == 0) {
    return kAbsent;
  }
  return least_recent(place, free);
}

L2Cache::Slot L2Cache::victim(const Place& place, bool for_copy,
                              const policy::CachePolicies& policies,
                              const policy::RequestView& request) const {
  const Slot slot = victim(place, for_copy);
  if (slot == kAbsent || !lines_.occupied(slot)) {
    return slot;
  }
  return SetDirectory::slot_of(place.set, policies.victim(place.set, free_ways(place.set),
                                                          SetDirectory::way_of(slot), request));
}

L2Cache::Chore L2Cache::replace(const Place& place, Slot slot) {
  Chore chore;
  if (dirty(slot)) {
    chore = clean(slot);
    chore.slot = kAbsent;
  }
  lines_.assign(place, slot);
  return chore;
}

void L2Cache::await(Slot slot, SectorMask sectors) {
  Entry& entry = lines_[slot];
  entry.pending |= sectors;
  ways_that_are(Pending, slot) |= way_bit(slot);
  if ((entry.partial & sectors) != 0) {
    set_partial(slot, without(entry.partial, sectors));
  }
}

void L2Cache::fill(Slot slot, SectorMask sectors) {
  Entry& entry = lines_[slot];
  entry.valid |= sectors;
  entry.pending = without(entry.pending, sectors);
  if (entry.pending == 0) {
    ways_that_are(Pending, slot) &= ~way_bit(slot);
  }
}

void L2Cache::invalidate(Slot slot, SectorMask sectors) {
  lines_[slot].valid = without(lines_[slot].valid, sectors);
}

void L2Cache::write(Slot slot, SectorMask sectors, const ByteMask& bytes) {
  mark_dirty(slot, sectors);
  Entry& entry = lines_[slot];
  entry.valid |= bytes.whole_sectors();
  if (without(entry.partial | sectors, present(slot)) != 0) {
    set_partial(slot, entry.partial | sectors);
    ByteMask& written = written_[lines_.index_of(slot)];
    written |= bytes;
    entry.valid |= written.whole_sectors();
  }
  set_partial(slot, without(entry.partial, present(slot)));
}

void L2Cache::mark_dirty(Slot slot, SectorMask sectors) {
  lines_[slot].dirty |= sectors;
  ways_that_are(Dirty, slot) |= way_bit(slot);
}

/// A line has a byte mask for as long as it has a partial sector.
void L2Cache::set_partial(Slot slot, SectorMask partial) {
  const SectorMask previous = std::exchange(lines_[slot].partial, partial);
  if ((previous == 0) == (partial == 0)) {
    return;
  }
  ways_that_are(Partial, slot) ^= way_bit(slot);
  if (partial != 0) {
    written_.resize(std::size_t{set_count_} * ways_);
    written_[lines_.index_of(slot)] = {};
  }
}

L2Cache::Chore L2Cache::clean(Slot slot) {
  Entry& entry = lines_[slot];
  const Chore chore{lines_.key(slot), slot, entry.partial, entry.dirty};
  set_partial(slot, 0);
  entry.dirty = 0;
  ways_that_are(Dirty, slot) &= ~way_bit(slot);
  return chore;
}

std::optional<L2Cache::Chore> L2Cache::tidy(const Place& place) {
  const std::uint64_t dirty = lines_.owner_word(place.set, Dirty);
  const std::uint64_t partial = lines_.owner_word(place.set, Partial);
  const bool too_many_partial = count_bits(partial) > partial_limit_;
  if (!too_many_partial && count_bits(dirty) <= dirty_limit_) {
    return std::nullopt;
  }
  return write_back(least_recent(place, too_many_partial ? partial : dirty));
}

L2Cache::Chore L2Cache::write_back(Slot slot) {
  const Chore chore = clean(slot);
  if (chore.fill != 0) {
    await(chore.slot, chore.fill);
  }
  return chore;
}

}  // namespace gpusim
