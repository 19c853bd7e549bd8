#include "sm/l1_cache.hpp"

#include <algorithm>

namespace gpusim {

void L1Cache::reset(std::uint64_t bytes, std::uint32_t ways) {
  lines_.reset(static_cast<std::uint32_t>(std::max<std::uint64_t>(1, bytes / kLineBytes / ways)),
               ways);
}

std::optional<L1Cache::Lookup> L1Cache::read(Line line, SectorMask sectors, CachePolicy policy,
                                             std::uint32_t waiter, bool may_fetch) {
  const SetDirectory::Place place = locate(line);
  SetDirectory::Slot slot = lines_.find(place);
  if (slot == SetDirectory::kAbsent && may_fetch) {
    slot = allocate(place);
  }
  if (slot == SetDirectory::kAbsent) {
    return may_fetch ? std::optional(Lookup{.missing = sectors}) : std::nullopt;
  }
  Entry& entry = lines_[slot];
  const SectorMask absent = without(sectors, entry.valid);
  const SectorMask missing = without(absent, entry.pending);
  if (missing != 0 && !may_fetch) {
    return std::nullopt;
  }
  if (policy == CachePolicy::Default) {
    lines_.touch(slot);
  } else {
    lines_.demote(slot);
  }
  if (absent != 0) {
    await(slot, missing);
    waiters_.append(entry.waiters, {waiter, absent});
  }
  return Lookup{.missing = missing, .waits = absent != 0, .ticket = slot};
}

void L1Cache::write(Line line, SectorMask whole_sectors, bool allocate_line) {
  const SetDirectory::Place place = locate(line);
  SetDirectory::Slot slot = lines_.find(place);
  if (slot == SetDirectory::kAbsent && allocate_line && whole_sectors != 0) {
    slot = allocate(place);
  }
  if (slot != SetDirectory::kAbsent) {
    lines_[slot].valid |= whole_sectors;
    lines_.touch(slot);
  }
}

void L1Cache::invalidate(Line line, SectorMask sectors) {
  const SetDirectory::Slot slot = lines_.find(locate(line));
  if (slot != SetDirectory::kAbsent) {
    lines_[slot].valid = without(lines_[slot].valid, sectors);
  }
}

L1Cache::Plan L1Cache::plan(const policy::RequestView& request,
                            const policy::CachePolicies& policies, bool may_allocate) {
  const SetDirectory::Place place = locate(request.line);
  SetDirectory::Slot slot = lines_.find(place);
  if (slot != SetDirectory::kAbsent) {
    const Entry& entry = lines_[slot];
    return {place, slot, true, false, entry.valid, entry.pending};
  }
  if (!may_allocate || policies.bypasses(place.set, request)) {
    return {.place = place, .bypasses = may_allocate};
  }
  slot = least_recent_free(place);
  if (slot != SetDirectory::kAbsent && lines_.occupied(slot)) {
    const std::uint64_t free = low_bits(lines_.ways()) & ~pending_ways(place.set);
    slot = SetDirectory::slot_of(
        place.set, policies.victim(place.set, free, SetDirectory::way_of(slot), request));
  }
  return {place, slot};
}

L1Cache::Evicted L1Cache::replace(const Plan& plan) {
  const Evicted evicted = lines_.occupied(plan.slot)
                              ? Evicted{lines_.key(plan.slot), lines_[plan.slot].dirty}
                              : Evicted{};
  lines_.assign(plan.place, plan.slot);
  lines_.touch(plan.slot);
  return evicted;
}

SetDirectory::Slot L1Cache::least_recent_free(const SetDirectory::Place& place) {
  const std::uint64_t pending = pending_ways(place.set);
  return lines_.least_recent(place, [pending](SetDirectory::Slot held) {
    return (pending & bit(SetDirectory::way_of(held))) == 0;
  });
}

SetDirectory::Slot L1Cache::allocate(const SetDirectory::Place& place) {
  const SetDirectory::Slot slot = least_recent_free(place);
  if (slot != SetDirectory::kAbsent) {
    lines_.assign(place, slot);
  }
  return slot;
}

}  // namespace gpusim
