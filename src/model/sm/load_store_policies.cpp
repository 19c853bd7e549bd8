// The tag stage of an SM whose config chooses a policy for a cache, or a perfect L1. With the
// built-in policies none of this runs.
#include <algorithm>

#include "interconnect/request_view.hpp"
#include "policy/catalogue.hpp"
#include "sm/load_store_unit.hpp"

namespace gpusim {

void LoadStoreUnit::choose_policies() {
  using policy::Role;
  const policy::Choices& choices = gpu_.policies;
  if (!gpu_.l1.perfect && policy::kL1Roles.all_built_in(choices) &&
      choices.built_in(Role::L2Prefetcher)) {
    return;
  }
  const policy::Site site{wiring_.sm_index, counters().policies.values, cache_.sets(),
                          gpu_.l1.ways};
  const auto queue_for = [&](Role role, bool wanted) {
    return PrefetchQueue(wanted ? policy::make<policy::Prefetcher>(role, choices, site) : nullptr,
                         gpu_.l1.prefetch_queue);
  };
  policies_ = std::make_unique<Policies>(Policies{
      .cache = {policy::kL1Roles, choices, site},
      .l1_prefetches = queue_for(Role::L1Prefetcher, true),
      .l2_prefetches = queue_for(Role::L2Prefetcher, gpu_.l2.enabled && !gpu_.l2.perfect)});
}

/// Returns false if the line must wait.
bool LoadStoreUnit::look_up_by_policy(AccessId id, const LineAccess& line, Cycle now) {
  if (!send_write_back(now)) {
    return false;
  }
  const Access& access = accesses_[id];
  const bool cached = access.policy != CachePolicy::BypassL1;
  if (access.kind == RequestKind::Write && cached && !gpu_.l1.perfect) {
    return store_by_policy(access, line, now);
  }
  if (access.kind != RequestKind::Read) {
    return look_up(id, line, now);
  }
  if (!(cached ? read_by_policy(id, line, now) : read_past_cache(id, line, now))) {
    return false;
  }
  if (access.lines_left == 1) {
    policies_->l1_prefetches.end_access();
    policies_->l2_prefetches.end_access();
  }
  return true;
}

bool LoadStoreUnit::read_past_cache(AccessId id, const LineAccess& line, Cycle now) {
  if (!look_up(id, line, now)) {
    return false;
  }
  show_l2_prefetcher(request_for(accesses_[id], line, 0));
  return true;
}

bool LoadStoreUnit::read_by_policy(AccessId id, const LineAccess& line, Cycle now) {
  Access& access = accesses_[id];
  if (gpu_.l1.perfect) {
    counts_of(access)[InstructionCount::L1HitSectors] += count_sectors(line.sectors);
    return true;
  }
  Request request = request_for(access, line, kUncached | id);
  policy::RequestView view = view_of(request, group());
  view.evict_first = access.policy != CachePolicy::Default;
  const L1Cache::Plan plan = cache_.plan(view, policies_->cache, true);
  const SectorMask missing = without(line.sectors, plan.present());
  if (missing != 0 && !can_send(RequestKind::Read)) {
    return false;
  }

  carry_out(plan, request, view);
  SectorMask prefetched = 0;
  if (plan.has_line()) {
    prefetched =
        policies_->cache.take_prefetched(plan.place.set, plan.way(), line.sectors) & plan.present();
    read_through_cache(id, line, now);
  } else {
    ++access.awaited;
    send(request, now);
  }

  Counts<MachineCount>& machine = counters().machine;
  machine[MachineCount::L1PrefetchUsefulSectors] += count_sectors(prefetched);
  machine[MachineCount::L1PrefetchLateSectors] += count_sectors(without(prefetched, plan.valid));
  machine[MachineCount::L1PrefetchDrops] +=
      policies_->l1_prefetches.observe(request, view, (missing | prefetched) != 0);
  if (missing != 0) {
    request.sectors = missing;
    show_l2_prefetcher(request);
  }
  return true;
}

void LoadStoreUnit::show_l2_prefetcher(const Request& miss) {
  counters().machine[MachineCount::L2PrefetchDrops] +=
      policies_->l2_prefetches.observe(miss, view_of(miss, group()), true);
}

/// Only local memory can stay dirty in an L1: nothing keeps the L1s coherent, and no other SM, nor
/// a later kernel, will ever read it.
bool LoadStoreUnit::store_by_policy(const Access& access, const LineAccess& line, Cycle now) {
  const Request request = request_for(access, line, access.origin.warp);
  const policy::RequestView view = view_of(request, group());
  const policy::WriteAction action = policies_->cache.write_action(view);
  const SectorMask whole = line.bytes.whole_sectors();
  const L1Cache::Plan plan =
      cache_.plan(view, policies_->cache, gpu_.l1.write_allocate && whole != 0);
  const bool stays = action == policy::WriteAction::Back && plan.has_line() &&
                     whole == line.sectors && access.decoded->source->space == Space::Local;
  if (!stays && !send_store(request, now)) {
    return false;
  }

  carry_out(plan, request, view);
  if (!plan.has_line()) {
    return true;
  }
  policies_->cache.take_prefetched(plan.place.set, plan.way(), whole);
  if (action == policy::WriteAction::Evict) {
    cache_.invalidate(line.line, line.sectors);
  } else {
    cache_.write(line.line, whole, false);
  }
  if (stays) {
    cache_.mark_dirty(plan.slot, whole);
    counters().machine[MachineCount::L1KeptStoreSectors] += count_sectors(whole);
  }
  return true;
}

/// Gives the line its place if it is to have one, and tells the policies.
void LoadStoreUnit::carry_out(const L1Cache::Plan& plan, const Request& request,
                              const policy::RequestView& view) {
  if (plan.found) {
    policies_->cache.hit(plan.place.set, plan.way(), view);
  } else if (plan.bypasses) {
    policies_->cache.bypassed(view);
    counters().machine[MachineCount::L1BypassSectors] += count_sectors(request.sectors);
  } else if (plan.has_line()) {
    write_back(cache_.replace(plan), request);
    policies_->cache.inserted(plan.place.set, plan.way(), view);
  }
}

/// It travels on behalf of the request that evicted it.
void LoadStoreUnit::write_back(const L1Cache::Evicted& evicted, const Request& cause) {
  if (evicted.dirty == 0) {
    return;
  }
  Request write{.line = evicted.line,
                .instruction = cause.instruction,
                .ticket = cause.warp,
                .sender = cause.sender,
                .kind = RequestKind::Write,
                .sectors = evicted.dirty,
                .warp = cause.warp};
  for (const unsigned sector : SetBits(evicted.dirty)) {
    write.bytes.sectors[sector] = ~std::uint32_t{0};
  }
  counters().machine[MachineCount::L1WriteBackSectors] += count_sectors(evicted.dirty);
  policies_->write_back = write;
}

/// There is room for one evicted line, and the tag stage waits until it has gone.
bool LoadStoreUnit::send_write_back(Cycle now) {
  if (policies_->write_back && can_send(RequestKind::Write)) {
    send(*policies_->write_back, now);
    policies_->write_back.reset();
  }
  return !policies_->write_back;
}

/// Prefetches have what the accesses of this cycle left over, and each level sends one at most.
void LoadStoreUnit::run_prefetchers(Cycle now) {
  const auto l1_is_ready = [&] {
    return send_write_back(now) && !policies_->l1_prefetches.empty() && can_send(RequestKind::Read);
  };
  const auto l2_is_ready = [&] {
    return !policies_->l2_prefetches.empty() && can_send(RequestKind::Prefetch);
  };
  if (l1_is_ready() && tag_stage_.free_at() <= now) {
    tag_stage_.reserve(now, 1);
    prefetch_into_l1(policies_->l1_prefetches.take(), now);
  }
  if (l2_is_ready()) {
    Request request = policies_->l2_prefetches.take();
    request.kind = RequestKind::Prefetch;
    --write_credits_;
    requests_.push(request, now);
  }
  // Otherwise a reply or a departure must come first, and either wakes the unit.
  if (l1_is_ready()) {
    tag_wake_ = std::min(tag_wake_, std::max(now + 1, tag_stage_.free_at()));
  }
  if (l2_is_ready()) {
    tag_wake_ = now + 1;
  }
}

void LoadStoreUnit::prefetch_into_l1(Request request, Cycle now) {
  const policy::RequestView view = view_of(request, group());
  const L1Cache::Plan plan = cache_.plan(view, policies_->cache, true);
  if (!plan.has_line()) {
    ++counters().machine[MachineCount::L1PrefetchDrops];
    return;
  }
  request.sectors = without(request.sectors, plan.present());
  if (request.sectors == 0) {
    return;
  }
  if (!plan.found) {
    carry_out(plan, request, view);
  }
  cache_.await(plan.slot, request.sectors);
  policies_->cache.mark_prefetched(plan.place.set, plan.way(), request.sectors);
  counters().machine[MachineCount::L1PrefetchSectors] += count_sectors(request.sectors);
  request.ticket = plan.slot;
  if (!requests_.merge(request)) {
    send(request, now);
  }
}

}  // namespace gpusim
