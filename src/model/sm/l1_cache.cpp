#include "sm/l1_cache.hpp"

#include <algorithm>

namespace gpusim {

L1Cache::L1Cache(const GpuConfig& gpu, const Wiring& wiring)
    : gpu_(gpu),
      wiring_(wiring),
      reply_sector_ticks_(
          gpu.crossbar.perfect ? 0 : kSmClock.ticks(kSectorBytes / gpu.crossbar.reply_bandwidth)),
      blocks_(gpu.policies.all_built_in() ? 0 : gpu.sm.max_warps),
      requests_(gpu, wiring.sm, wiring.clock, wiring.memory),
      replies_(wiring.sm, gpu.l2.slices + 1) {
  reset();
}

void L1Cache::reset() {
  write_credits_ = gpu_.l1.stores;
  requests_.reset();
  tag_port_ = {};
  reply_port_ = {};
}

void L1Cache::reconfigure(std::uint64_t storage_bytes) {
  refetches_.reset(storage_bytes / kLineBytes);
  // Only an earlier kernel's prefetches can still be under way. They have ways reserved.
  if (!mshrs_.idle() || (policies_ && policies_->write_back)) {
    invalidate();
    return;
  }
  tags_.resize(storage_bytes - std::min(storage_bytes, gpu_.l1.reserved), gpu_.l1.ways);
  choose_policies();
  // Every read needs a line of the storage to land in, even a read that is not kept.
  mshrs_.reset(static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(storage_bytes / kLineBytes, 1, gpu_.l1.mshrs)));
}

L1Cache::Outcome L1Cache::access(const Transaction& transaction, Cycle now) {
  if (policies_ && !send_write_back(now)) {
    return Outcome::Stalled;
  }
  const RequestKind kind = transaction.decoded.request;
  const bool cached = transaction.decoded.cache_policy != CachePolicy::BypassL1;
  if (kind == RequestKind::Read && cached) {
    return read(transaction, now);
  }
  if (kind != RequestKind::Write) {
    return send_uncached(transaction, now);
  }
  if (cached && !gpu_.l1.perfect) {
    return write(transaction, now);
  }
  return send_write(request_for(transaction, transaction.origin.warp), now) ? Outcome::Done
                                                                            : Outcome::Stalled;
}

void L1Cache::end_access(Account& account, Cycle cycles, Cycle now) {
  tag_stage_busy_.add(account, cycles);
  tag_port_.reserve(now, cycles);
  if (policies_) {
    policies_->l1_prefetches.end_access();
    policies_->l2_prefetches.end_access();
    wiring_.sm.credit_policies(account);
  }
}

L1Cache::Outcome L1Cache::read(const Transaction& transaction, Cycle now) {
  const SectorMask sectors = transaction.line.sectors;
  std::uint64_t& hits =
      transaction.account
          .instructions[transaction.origin.instruction][InstructionCount::L1HitSectors];
  if (gpu_.l1.perfect) {
    hits += count_sectors(sectors);
    return Outcome::Done;
  }
  Probe lookup = probe(transaction.line.line, /*may_allocate=*/true);
  const SectorMask missing = without(sectors, lookup.present);
  if (missing != 0 && !can_send(RequestKind::Read)) {
    return Outcome::Stalled;
  }
  if (policies_) {
    lookup = steer(lookup, view_of(transaction));
    tell_of_read(lookup, transaction);
  }
  if (lookup.slot == kAbsent) {
    send(request_for(transaction, kUncached | transaction.access_id), now);
    return Outcome::Pending;
  }

  allocate(lookup);
  watch_fill(lookup, transaction);
  tags_.use(lookup.slot, transaction.decoded.cache_policy != CachePolicy::Default);
  // A sector that an earlier miss is fetching counts as a hit, as it does in Nsight Compute.
  hits += count_sectors(without(sectors, missing));
  const SectorMask awaited = without(sectors, lookup.valid);
  if (awaited == 0) {
    return Outcome::Done;
  }
  mshrs_.add_target(tags_[lookup.slot].mshr_targets, awaited) = transaction.access_id;
  if (missing != 0) {
    Request fetch = request_for(transaction, lookup.slot);
    fetch.sectors = missing;
    send_fetch(fetch, now);
  }
  return Outcome::Pending;
}

/// Only whole sectors are kept, and only those of local memory can stay dirty: the L1s are not
/// coherent, and no other SM, nor a later kernel, ever reads local memory.
L1Cache::Outcome L1Cache::write(const Transaction& transaction, Cycle now) {
  using enum policy::WriteAction;
  const LineAccess& line = transaction.line;
  const SectorMask whole = line.bytes.whole_sectors();
  Probe lookup = probe(line.line, gpu_.l1.write_allocate && whole != 0);
  policy::WriteAction action = Through;
  if (policies_) {
    lookup = steer(lookup, view_of(transaction));
    action = write_action(transaction);
  }
  const bool stays_dirty = action == Back && lookup.slot != kAbsent && whole == line.sectors &&
                           transaction.decoded.local;
  if (!stays_dirty && !send_write(request_for(transaction, transaction.origin.warp), now)) {
    return Outcome::Stalled;
  }
  if (policies_) {
    tell_of_write(lookup, transaction);
  }
  if (lookup.slot == kAbsent) {
    return Outcome::Done;
  }

  allocate(lookup);
  watch_fill(lookup, transaction);
  if (action == Evict) {
    tags_.invalidate(lookup.slot, line.sectors);
  } else {
    tags_[lookup.slot].valid |= whole;
    tags_.touch(lookup.slot);
  }
  if (stays_dirty) {
    tags_[lookup.slot].dirty |= whole;
    transaction.account.machine[MachineCount::L1KeptStoreSectors] += count_sectors(whole);
  }
  return Outcome::Done;
}

/// An uncached load, or an atomic, which is performed in the L2.
L1Cache::Outcome L1Cache::send_uncached(const Transaction& transaction, Cycle now) {
  const RequestKind kind = transaction.decoded.request;
  if (!can_send(kind)) {
    return Outcome::Stalled;
  }
  const Request request =
      request_for(transaction,
                  returns_data(kind) ? kUncached | transaction.access_id : transaction.origin.warp);
  if (kind != RequestKind::Read) {
    if (const Slot stale = tags_.find(tags_.place_of(request.line)); stale != kAbsent) {
      tags_.invalidate(stale, request.sectors);
    }
  } else if (policies_) {
    train_l2_prefetcher(request, transaction.arrival);
  }
  send(request, now);
  return returns_data(kind) ? Outcome::Pending : Outcome::Done;
}

/// Looks a line up without changing anything. If it is absent, the victim is the least recently
/// used line that is not reserved.
L1Cache::Probe L1Cache::probe(Line line, bool may_allocate) {
  Probe result{.place = tags_.place_of(line)};
  result.slot = tags_.find(result.place);
  if (result.slot != kAbsent) {
    result.found = true;
    result.valid = tags_[result.slot].valid;
    result.present = result.valid | tags_[result.slot].pending;
  } else if (may_allocate) {
    result.allocates = true;
    result.slot = tags_.least_recent(result.place, tags_.unreserved_ways(result.place.set));
  }
  return result;
}

void L1Cache::allocate(const Probe& probe) {
  if (!probe.found) {
    tags_.assign(probe.place, probe.slot);
  }
}

void L1Cache::watch_fill(const Probe& probe, const Transaction& transaction) {
  if (probe.found || !RefetchMonitor::watches(transaction.line.line)) [[likely]] {
    return;
  }
  const bool is_refetch = refetches_.fill(transaction.line.line);
  if (transaction.decoded.request == RequestKind::Read) {
    ++transaction.account.machine[MachineCount::L1WatchedMisses];
    transaction.account.machine[MachineCount::L1Refetches] += is_refetch ? 1 : 0;
  }
}

Request L1Cache::request_for(const Transaction& transaction, std::uint32_t id) const {
  const Decoded& decoded = transaction.decoded;
  const LineAccess& line = transaction.line;
  const bool atomic =
      decoded.request == RequestKind::Atomic || decoded.request == RequestKind::Reduction;
  return {.line = line.line,
          .bytes = line.bytes,
          .instruction = transaction.origin.instruction,
          .launch = transaction.origin.launch,
          .id = id,
          .sender = wiring_.sm_index,
          .kind = decoded.request,
          .sectors = line.sectors,
          .updates = static_cast<std::uint8_t>((atomic ? line.atomic_updates() : 0) & kRoundMask),
          .rounds = static_cast<std::uint8_t>((atomic ? line.atomic_rounds() : 0) & kRoundMask),
          .warp = static_cast<std::uint16_t>(transaction.origin.warp & kWarpMask),
          .floating_point = decoded.floating_point,
          .evict_first = decoded.cache_policy == CachePolicy::EvictFirst,
          .block = block_of(transaction.origin.warp)};
}

bool L1Cache::can_send(RequestKind kind) const {
  return (returns_data(kind) ? mshrs_.available() : write_credits_ > 0) && !requests_.full();
}

/// The id of a request that returns no data is its warp.
void L1Cache::send(const Request& request, Cycle now) {
  if (returns_data(request.kind)) {
    mshrs_.allocate();
    // The reply adds its own cycle, so the sum is the latency without this cycle being stored.
    account(request.launch).machine[MachineCount::MissCycles] -= now;
  } else {
    --write_credits_;
    account(request.launch).machine[MachineCount::StoreCycles] -= now;
    wiring_.listener.write_sent(request.id, request.launch);
  }
  requests_.push(request, now);
}

bool L1Cache::send_for_tma(const Request& request, Cycle now) {
  requests_.send_due(now);
  const bool reads = request.kind == RequestKind::Read;
  if (reads ? requests_.full() : !can_send(request.kind)) {
    return false;
  }
  if (changes_data(request.kind)) {
    send(request, now);
    return true;
  }
  write_credits_ -= reads ? 0 : 1;
  requests_.push(request, now, reads ? kForTma : 0);
  return true;
}

/// Returns false if the write can neither merge with a queued one nor be sent.
bool L1Cache::send_write(const Request& request, Cycle now) {
  if (requests_.merge(request, now)) {
    return true;
  }
  if (!can_send(RequestKind::Write)) {
    return false;
  }
  send(request, now);
  return true;
}

/// Fetches sectors into the slot that the request's id names.
void L1Cache::send_fetch(const Request& request, Cycle now) {
  tags_.reserve(request.id, request.sectors);
  if (!requests_.merge(request, now)) {
    send(request, now);
  }
}

void L1Cache::take_acknowledgement(const Reply& reply, Cycle now) {
  ++write_credits_;
  if (reply.kind != RequestKind::Prefetch) {
    account(reply.launch).machine[MachineCount::StoreCycles] += now;
    wiring_.listener.write_acknowledged(reply, now);
  }
}

void L1Cache::receive_data(const Reply& reply, Cycle now) {
  const Time duration = count_sectors(reply.sectors) * reply_sector_ticks_;
  reply_port_.reserve(now * kTicksPerCycle, duration);
  reply_port_busy_.add(account(reply.launch), duration);
  account(reply.launch).machine[MachineCount::CrossbarReplyBytes] += bytes_of(reply.sectors);
}

void L1Cache::end_miss(const Reply& reply, Cycle now) {
  mshrs_.release();
  Counts<MachineCount>& machine = account(reply.launch).machine;
  machine[MachineCount::MissCycles] += now;
  ++machine[MachineCount::MissRequests];
}

void L1Cache::add_usage(const Account& account, ResourceUsage& usage) const {
  usage[Resource::CrossbarRequests].add(kSmClock.cycles(requests_.busy(account)));
  usage[Resource::CrossbarReplies].add(kSmClock.cycles(reply_port_busy_.read(account)));
}

}  // namespace gpusim
