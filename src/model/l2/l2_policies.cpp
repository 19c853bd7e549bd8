// A slice whose config chooses a policy for the L2, makes it perfect or switches it off. With the
// built-in policies none of this runs.
#include "interconnect/request_view.hpp"
#include "l2/l2_slice.hpp"

namespace gpusim {

void L2Slice::choose_policies() {
  if (!plain_ && config_.enabled && !config_.perfect) {
    policies_ = std::make_unique<policy::CachePolicies>(
        policy::kL2Roles, choices_,
        policy::Site{index_, counters().policies.values, cache_.sets(), config_.ways});
  }
}

bool L2Slice::serve_specially(Visit& visit) {
  if (policies_) {
    return serve_by_policy(visit);
  }
  return config_.perfect ? serve_perfectly(visit)
                         : serve_uncached(visit.request, visit.asker, visit.now);
}

/// Writes and atomics still go to the line's home, and everything still uses the ports.
bool L2Slice::serve_perfectly(Visit& visit) {
  const Request& request = visit.request;
  if (request.kind == RequestKind::Read) {
    count_hits(visit, request.sectors,
               recent_reads_.admit(request.line, visit.asker.read, visit.arrival));
  } else if (visit.copy) {
    return pass_on(visit);
  } else {
    data_port_.reserve(clock().time_of(visit.now), request.kind == RequestKind::Write
                                                       ? write_time(request)
                                                       : atomic_time(request, visit.now));
  }
  answer(visit.asker, visit.now);
  return true;
}

bool L2Slice::serve_by_policy(Visit& visit) {
  const Request& request = visit.request;
  const policy::RequestView view = view_of(request, group());
  if (request.kind == RequestKind::Prefetch) {
    serve_prefetch(visit, view);
    answer(visit.asker, visit.now);
    return true;
  }
  const std::uint32_t set = visit.place.set;
  const bool found = visit.slot != L2Cache::kAbsent;
  if (!found && policies_->bypasses(set, view)) {
    return bypass(visit, view);
  }
  const SectorMask present = present_for(visit);
  if (!serve_cached(visit)) {
    return false;
  }
  if (visit.slot == L2Cache::kAbsent) {
    return true;
  }
  if (found) {
    policies_->hit(set, SetDirectory::way_of(visit.slot), view);
    count_use_of_prefetches(visit, present);
  } else {
    policies_->inserted(set, SetDirectory::way_of(visit.slot), view);
  }
  if (request.kind != RequestKind::Read) {
    apply_write_policy(visit, view);
  }
  return true;
}

bool L2Slice::bypass(Visit& visit, const policy::RequestView& view) {
  const Request& request = visit.request;
  bool served = false;
  if (!visit.copy) {
    served = serve_uncached(request, visit.asker, visit.now);
  } else if (request.kind != RequestKind::Read) {
    served = pass_on(visit);
  } else if (link_credits_ > 0) {
    ask_home(request, kRelayed | askers_.add(visit.asker), 0, visit.now);
    served = true;
  }
  if (served) {
    policies_->bypassed(view);
    counters().machine[MachineCount::L2BypassSectors] += count_sectors(request.sectors);
  }
  return served;
}

/// A prefetch never holds up its queue: with no way or credit to be had, it is dropped.
void L2Slice::serve_prefetch(Visit& visit, const policy::RequestView& view) {
  const bool found = visit.slot != L2Cache::kAbsent;
  const SectorMask present = present_for(visit);
  if (without(visit.request.sectors, present) == 0) {
    return;
  }
  if (!fetch_missing(visit)) {
    ++counters().machine[MachineCount::L2PrefetchDrops];
    return;
  }
  const unsigned way = SetDirectory::way_of(visit.slot);
  if (!found) {
    policies_->inserted(visit.place.set, way, view);
  }
  const SectorMask fetched = without(present_for(visit), present);
  policies_->mark_prefetched(visit.place.set, way, fetched);
  counters().machine[MachineCount::L2PrefetchSectors] += count_sectors(fetched);
}

/// Like a hit, a use counts only in the SM's own partition.
void L2Slice::count_use_of_prefetches(const Visit& visit, SectorMask present) {
  if (visit.asker.over_link) {
    return;
  }
  const SectorMask used =
      present & policies_->take_prefetched(visit.place.set, SetDirectory::way_of(visit.slot),
                                           visit.request.sectors);
  if (visit.request.kind == RequestKind::Read) {
    Counts<MachineCount>& machine = counters().machine;
    machine[MachineCount::L2PrefetchUsefulSectors] += count_sectors(used);
    machine[MachineCount::L2PrefetchLateSectors] +=
        count_sectors(without(used, cache_.valid(visit.slot)));
  }
}

void L2Slice::apply_write_policy(const Visit& visit, const policy::RequestView& view) {
  const policy::WriteAction action = policies_->write_action(view);
  if (action != policy::WriteAction::Back && cache_.dirty(visit.slot)) {
    do_chore(cache_.write_back(visit.slot), visit.now);
  }
  if (action == policy::WriteAction::Evict) {
    cache_.invalidate(visit.slot, visit.request.sectors);
  }
}

L2Cache::Slot L2Slice::victim_by_policy(const Visit& visit) const {
  const policy::RequestView view = view_of(visit.request, group());
  return policies_->bypasses(visit.place.set, view)
             ? L2Cache::kAbsent
             : cache_.victim(visit.place, visit.copy, *policies_, view);
}

}  // namespace gpusim
