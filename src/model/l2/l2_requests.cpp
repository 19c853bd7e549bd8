// What a slice does with each kind of request. l2_slice.cpp has its queues, ports and replies.
#include <algorithm>

#include "l2/l2_slice.hpp"

namespace gpusim {

bool L2Slice::serve_cached(Lookup& lookup) {
  const Request& request = lookup.request;
  if (request.kind == RequestKind::Read) {
    return read(lookup);
  }
  if (request.kind == RequestKind::Prefetch) [[unlikely]] {
    return prefetch(lookup);
  }
  if (lookup.remote()) {
    return forward_to_home(lookup);
  }
  return request.kind == RequestKind::Write ? write(lookup) : atomic(lookup);
}

bool L2Slice::serve_uncached(const Lookup& lookup) {
  if (!has_mshr_and_write_credit()) {
    return false;
  }
  const Request& request = lookup.request;
  if (request.kind == RequestKind::Write) {
    count_write(lookup, 0);
    start_write_back({.line = request.line, .fill = to_fill(request), .write = request.sectors},
                     lookup);
    reply_to(lookup);
    return true;
  }
  load_from_dram(lookup, widen(request.sectors), kUncached | mshrs_.hold(requester_of(lookup)));
  if (request.kind != RequestKind::Read) {
    count_write(lookup, 0);
    perform_atomic(lookup.request, lookup.account, lookup.now);
    start_write_back({.line = request.line, .write = request.sectors}, lookup);
  }
  return true;
}

bool L2Slice::read(Lookup& lookup) {
  const Request& request = lookup.request;
  const SectorMask present = present_for(lookup);
  if (!fetch_missing(lookup)) {
    return false;
  }
  if (!lookup.over_link) {
    const SectorMask hits = request.sectors & present;
    count_hits(lookup, hits,
               hits == request.sectors ? join_earlier_read(lookup) : Sharing::Nothing);
  }
  reply_when_valid(lookup);
  if (request.promoted_lines > 1 && without(request.sectors, present) != 0 && !lookup.remote()) {
    fetch_neighbour(lookup);
  }
  return true;
}

/// A TMA's prefetch, which waits for an MSHR as a read does.
bool L2Slice::prefetch(Lookup lookup) {
  if (!fetch_missing(lookup)) {
    return false;
  }
  reply_to(lookup);
  return true;
}

/// Promotes a miss at a line's home to the aligned pair of lines, if there is room. A policy sees
/// only the requests of the SMs, so under one a promotion ends at the line.
void L2Slice::fetch_neighbour(Lookup miss) {
  const Line line = miss.request.line ^ 1;
  const bool in_run = run_lines_ > 1;
  if (policies_ || (!in_run && crossbar_.home_slice(line) != index_)) {
    return;
  }
  run_optimized([&] {
    Request request = miss.request;
    request.line = line;
    request.prefetch = true;
    const SliceAddress address =
        in_run ? crossbar_.map().at_home(miss.address.index ^ 1, partition_) : address_of(line);
    Lookup lookup = look_up(request, address, miss.now);
    if (lookup.slot == L2Tags::kAbsent) {
      fetch_missing(lookup);
    }
  });
}

void L2Slice::count_hits(Lookup& lookup, SectorMask hits, Sharing sharing) {
  lookup.sharing = sharing;
  lookup.account.instructions[lookup.request.instruction][InstructionCount::L2ReadHitSectors] +=
      lookup.merged() ? 0 : count_sectors(hits);
}

Sharing L2Slice::join_earlier_read(const Lookup& lookup) {
  const MulticastGroup read = origin_of(lookup);
  Sharing sharing = Sharing::Nothing;
  const auto admits = [&](Requester& earlier) {
    sharing = earlier.merged() ? Sharing::Nothing : earlier.origin.admit(read);
    return sharing != Sharing::Nothing;
  };
  return mshrs_.any_target(tags_.mshr_targets(lookup.slot), admits)
             ? sharing
             : recent_reads_.admit(lookup.request.line, read, lookup.arrival);
}

/// A write cannot change a line while any of its sectors is being fetched, and blocks its queue.
bool L2Slice::must_wait_for_fill(const Lookup& lookup) const {
  return lookup.request.kind == RequestKind::Write && lookup.slot != L2Tags::kAbsent &&
         tags_.pending(lookup.slot) != 0;
}

bool L2Slice::require_mshr_and_write_credit(Lookup& lookup) const {
  lookup.awaited = has_mshr_and_write_credit() ? Awaited::Nothing : Awaited::DramReply;
  return lookup.awaited == Awaited::Nothing;
}

bool L2Slice::write(Lookup& lookup) {
  if (!require_mshr_and_write_credit(lookup) || must_wait_for_fill(lookup) || !allocate(lookup)) {
    return false;
  }
  const Request& request = lookup.request;
  count_write(lookup, tags_.write(lookup.slot, request.sectors, request.bytes));
  occupy_data_port(lookup.account, write_time(request), lookup.now);
  enforce_dirty_limits(lookup);
  reply_to(lookup);
  return true;
}

bool L2Slice::atomic(Lookup& lookup) {
  if (!require_mshr_and_write_credit(lookup) || !fetch_missing(lookup)) {
    return false;
  }
  count_write(lookup, tags_.mark_dirty(lookup.slot, lookup.request.sectors));
  perform_atomic(lookup.request, lookup.account, lookup.now);
  enforce_dirty_limits(lookup);
  reply_when_valid(lookup);
  return true;
}

/// Forwards a write or an atomic to the line's home, and updates or invalidates the local copy.
bool L2Slice::forward_to_home(Lookup& lookup) {
  if (link_credits_ <= 0 || must_wait_for_fill(lookup)) {
    lookup.awaited = link_credits_ <= 0 ? Awaited::LinkReply : Awaited::Nothing;
    return false;
  }
  const Request& request = lookup.request;
  // A whole line of operands leaves no room for an atomic's header.
  unsigned turns = request.updates + (request.bytes.whole_sectors() == kAllSectors ? 1 : 0);
  if (request.kind == RequestKind::Write) {
    turns = count_sectors(request.sectors);
    const SectorMask whole = request.bytes.whole_sectors();
    if (whole != 0 && allocate(lookup)) {
      tags_.write_copy(lookup.slot, whole);
    }
  } else if (lookup.slot != L2Tags::kAbsent) {
    tags_.invalidate(lookup.slot, request.sectors);
  }
  const Time now = clock().time_of(lookup.now);
  const LinkPath path = cross_link(lookup.account, lookup.address.home, now, turns);
  count_link_data(lookup.account, path.to, request.sectors);
  Requester requester = requester_of(lookup);
  const bool waits = returns_data(request.kind);
  send_to_home(lookup, waits ? kUncached | mshrs_.hold(requester) : kNoRequester, path);
  if (!waits) {
    requester.reply.set_backlog(kSmClock.cycle_of(path.departure - now));
    reply_to(requester, lookup.now);
  }
  return true;
}

/// A write invalidates the copies in other partitions, by messages that take none of the links'
/// bandwidth.
void L2Slice::keep_coherent(const Lookup& lookup) {
  for (const unsigned partition :
       SetBits(update_sharers(lookup.request, lookup.slot, lookup.over_link))) {
    ++lookup.account.machine[MachineCount::LinkInvalidations];
    crossbar_.invalidate_copy(group(), {index_, partition, clock().time_of(lookup.now)},
                              {lookup.request.line});
  }
}

/// Returns the partitions whose copies the request makes stale.
L2Tags::Partitions L2Slice::update_sharers(const Request& request, L2Tags::Slot slot,
                                           bool over_link) {
  const std::uint32_t asker = over_link ? crossbar_.partition_of(request.sender) : partition_;
  if (over_link && (request.kind == RequestKind::Read || request.kind == RequestKind::Write)) {
    tags_.note_copy(slot, asker);
  }
  return changes_data(request.kind) ? tags_.take_stale_copies(slot, asker) : L2Tags::Partitions{0};
}

void L2Slice::drop_copy(const Invalidation& invalidation) {
  const L2Tags::Slot slot = tags_.find(locate(invalidation.line));
  if (slot != L2Tags::kAbsent) {
    tags_.invalidate(slot, kAllSectors);
  }
}

bool L2Slice::fetch_missing(Lookup& lookup) {
  const Request& request = lookup.request;
  const SectorMask present = present_for(lookup);
  const SectorMask missing = without(request.sectors, present);
  const bool promoted = request.promoted_lines > 0 && missing != 0;
  // Only the slice that an SM sends to widens a miss, so a forwarded atomic fetches just its own.
  const SectorMask wanted = lookup.over_link ? missing : widen(missing);
  const SectorMask fetched = without(promoted ? kAllSectors : wanted, present);
  if (fetched != 0 && !(lookup.remote() ? link_credits_ > 0 : mshrs_.available())) {
    lookup.awaited = lookup.remote() ? Awaited::LinkReply : Awaited::DramReply;
    return false;
  }
  if (!allocate(lookup)) {
    return false;
  }
  if (fetched == 0) {
    return true;
  }
  tags_.reserve(lookup.slot, fetched);
  if (lookup.remote()) {
    Request& widened = read_from_home(lookup, lookup.slot);
    widened.kind = RequestKind::Read;
    widened.sectors = fetched;
  } else {
    load_from_dram(lookup, fetched, lookup.slot);
  }
  return true;
}

/// Allocates a way for the line if it has none, and makes it the most recently used.
bool L2Slice::allocate(Lookup& lookup) {
  const Request& request = lookup.request;
  if (lookup.slot == L2Tags::kAbsent) {
    const L2Tags::Slot victim =
        policies_ ? victim_by_policy(lookup) : tags_.victim(lookup.place, lookup.remote());
    if (victim == L2Tags::kAbsent || (tags_.dirty(victim) && !has_mshr_and_write_credit())) {
      return false;
    }
    write_back_with_run(tags_.replace(lookup.place, victim, request.launch), request.launch,
                        lookup.now);
    lookup.slot = victim;
    if (RefetchMonitor::watches(request.line)) [[unlikely]] {
      watch_fill(request, lookup.account);
    }
  }
  tags_.touch(lookup.slot, request.evict_first);
  if (request.evict_last && !lookup.remote()) [[unlikely]] {
    tags_.persist(lookup.slot);
  }
  const SectorMask inherited = tags_.use(lookup.slot, request.launch, request.sectors);
  if (inherited != 0 && request.kind != RequestKind::Write) {
    lookup.account.machine[MachineCount::L2InheritedReadBytes] += bytes_of(inherited);
  }
  keep_coherent(lookup);
  return true;
}

void L2Slice::watch_fill(const Request& request, Account& account) {
  const bool is_refetch = refetches_.fill(request.line);
  if (request.kind != RequestKind::Write) {
    ++account.machine[MachineCount::L2WatchedMisses];
    account.machine[MachineCount::L2Refetches] += is_refetch ? 1 : 0;
  }
}

/// A miss fetches the whole aligned block of l2.fetch_size bytes around each sector.
SectorMask L2Slice::widen(SectorMask sectors) const {
  unsigned wide = sectors;
  if (config_.fetch_size >= std::uint64_t{2} * kSectorBytes) {
    wide |= ((wide & 0b0101) << 1) | ((wide & 0b1010) >> 1);
  }
  if (config_.fetch_size >= kLineBytes && wide != 0) {
    wide = kAllSectors;
  }
  return static_cast<SectorMask>(wide);
}

void L2Slice::perform_atomic(const Request& request, Account& account, Cycle now) {
  atomics_busy_.add(account, atomics_.perform(request, clock().time_of(now)));
  occupy_data_port(account, request.updates * read_sector_ticks_, now);
}

}  // namespace gpusim
