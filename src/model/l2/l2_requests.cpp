// What a slice does with each kind of request. l2_slice.cpp has its queues, ports and replies.
#include <algorithm>

#include "l2/l2_slice.hpp"

namespace gpusim {

void L2Slice::locate(Visit& visit) {
  const Request& request = visit.request;
  visit.copy = request.copy;
  visit.place = cache_.locate(request.set, request.line);
  visit.slot = cache_.find(visit.place);
}

bool L2Slice::serve_cached(Visit& visit) {
  const Request& request = visit.request;
  if (request.kind == RequestKind::Read) {
    return read(visit);
  }
  if (visit.copy) {
    return pass_on(visit);
  }
  return request.kind == RequestKind::Write ? write(visit) : update(visit);
}

bool L2Slice::serve_uncached(const Request& request, const Asker& asker, Cycle now) {
  if (!dram_has_room()) {
    return false;
  }
  if (request.kind == RequestKind::Write) {
    const SectorMask partial =
        masked_writes_ ? SectorMask{0} : without(request.sectors, request.bytes.whole_sectors());
    do_chore({.line = request.line, .fill = partial, .write = request.sectors}, now);
    answer(asker, now);
    return true;
  }
  load_from_dram(request, widen(request.sectors), kRelayed | askers_.add(asker), now);
  if (request.kind != RequestKind::Read) {
    data_port_.reserve(clock().time_of(now), atomic_time(request, now));
    do_chore({.line = request.line, .write = request.sectors}, now);
  }
  return true;
}

bool L2Slice::read(Visit& visit) {
  const Request& request = visit.request;
  const SectorMask present = present_for(visit);
  if (!fetch_missing(visit)) {
    return false;
  }
  if (!visit.asker.over_link) {
    const SectorMask hits = request.sectors & present;
    count_hits(visit, hits, hits == request.sectors && joins_earlier_read(visit));
  }
  answer_when_valid(visit);
  return true;
}

void L2Slice::count_hits(Visit& visit, SectorMask hits, bool merged) {
  visit.asker.merged = merged;
  counters().instructions[visit.request.instruction][InstructionCount::L2ReadHitSectors] +=
      merged ? 0 : count_sectors(hits);
}

bool L2Slice::joins_earlier_read(const Visit& visit) {
  const SharedRead& read = visit.asker.read;
  const PoolList& waiters = cache_.waiters(visit.slot);
  for (auto id = askers_.first(waiters); id != kNoPoolItem; id = askers_.next(waiters, id)) {
    if (!askers_[id].merged && askers_[id].read.admit(read)) {
      return true;
    }
  }
  return recent_reads_.admit(visit.request.line, read, visit.arrival);
}

bool L2Slice::write(Visit& visit) {
  if (!dram_has_room() || !take_slot(visit)) {
    return false;
  }
  const Request& request = visit.request;
  cache_.write(visit.slot, request.sectors, request.bytes);
  data_port_.reserve(clock().time_of(visit.now), write_time(request));
  tidy(visit);
  answer(visit.asker, visit.now);
  return true;
}

bool L2Slice::update(Visit& visit) {
  if (!dram_has_room() || !fetch_missing(visit)) {
    return false;
  }
  cache_.mark_dirty(visit.slot, visit.request.sectors);
  data_port_.reserve(clock().time_of(visit.now), atomic_time(visit.request, visit.now));
  tidy(visit);
  answer_when_valid(visit);
  return true;
}

/// Sends a write or an atomic on to its home, keeping this partition's copy right.
bool L2Slice::pass_on(Visit& visit) {
  if (link_credits_ <= 0) {
    return false;
  }
  const Request& request = visit.request;
  unsigned turns = request.updates;
  if (request.kind == RequestKind::Write) {
    turns = count_sectors(request.sectors);
    const SectorMask whole = request.bytes.whole_sectors();
    if (whole != 0 && take_slot(visit)) {
      cache_.write_copy(visit.slot, whole);
    }
  } else if (visit.slot != L2Cache::kAbsent) {
    cache_.invalidate(visit.slot, request.sectors);
  }
  std::uint32_t ticket = kNobodyWaits;
  if (returns_data(request.kind)) {
    ticket = kRelayed | askers_.add(visit.asker);
  } else {
    answer(visit.asker, visit.now);
  }
  ask_home(request, ticket, turns * link_sector_ticks_, visit.now);
  return true;
}

bool L2Slice::fetch_missing(Visit& visit) {
  const Request& request = visit.request;
  const SectorMask present = present_for(visit);
  const SectorMask fetched = without(widen(without(request.sectors, present)), present);
  if (fetched != 0 && (visit.copy ? link_credits_ : read_credits_) <= 0) {
    return false;
  }
  if (!take_slot(visit)) {
    return false;
  }
  if (fetched == 0) {
    return true;
  }
  cache_.await(visit.slot, fetched);
  if (visit.copy) {
    Request widened = request;
    widened.kind = RequestKind::Read;
    widened.sectors = fetched;
    ask_home(widened, visit.slot, 0, visit.now);
  } else {
    load_from_dram(request, fetched, visit.slot, visit.now);
  }
  return true;
}

/// Finds the line a slot if it has none, and makes it the most recently used.
bool L2Slice::take_slot(Visit& visit) {
  if (visit.slot == L2Cache::kAbsent) {
    const L2Cache::Slot victim =
        policies_ ? victim_by_policy(visit) : cache_.victim(visit.place, visit.copy);
    if (victim == L2Cache::kAbsent || (cache_.dirty(victim) && !dram_has_room())) {
      return false;
    }
    do_chore(cache_.replace(visit.place, victim), visit.now);
    visit.slot = victim;
  }
  cache_.touch(visit.slot, visit.request.evict_first);
  return true;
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

/// Updates of different sectors are pipelined, but each update of an address waits for the last.
Time L2Slice::atomic_time(const Request& request, Cycle now) {
  const Time latency = clock().ticks(request.floating_point ? config_.float_atomic_latency
                                                            : config_.integer_atomic_latency);
  const Time free = std::max(clock().time_of(now), data_port_.free_at());
  const Time start = request.line == last_atomic_line_ ? std::max(free, last_atomic_done_) : free;
  last_atomic_line_ = request.line;
  last_atomic_done_ = start + request.rounds * latency;
  const Time chained = (request.rounds - 1) * latency + write_sector_ticks_;
  return start - free + std::max(request.updates * write_sector_ticks_, chained);
}

void L2Slice::tidy(const Visit& visit) {
  while (const std::optional<L2Cache::Chore> chore = cache_.tidy(visit.place)) {
    do_chore(*chore, visit.now);
  }
}

}  // namespace gpusim
