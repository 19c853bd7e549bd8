#include "l2/l2_slice.hpp"

#include <algorithm>

namespace gpusim {
namespace {

/// By how much looking up tags may run ahead of the data port.
constexpr Cycle kDataQueueCycles = 8;

/// Keeps a copy out of the set that holds the home line with the same index.
constexpr std::uint64_t kCopyIndexOffset = std::uint64_t{1} << 60;

}  // namespace

L2Slice::L2Slice(Seat seat, const GpuConfig& gpu, const Crossbar& crossbar, std::uint32_t index)
    : Part(seat, crossbar.l2_clock()),
      config_(gpu.l2),
      crossbar_config_(gpu.crossbar),
      masked_writes_(gpu.dram.masked_writes),
      crossbar_(crossbar),
      index_(index),
      partition_(index / (gpu.l2.slices / gpu.l2.partitions)),
      read_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.read_bandwidth)),
      write_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.write_bandwidth)),
      link_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.link_bandwidth)),
      write_back_ticks_(clock().ticks(gpu.l2.write_back_interval)),
      choices_(gpu.policies),
      plain_(gpu.l2.enabled && !gpu.l2.perfect && policy::kL2Roles.all_built_in(gpu.policies)),
      from_sms_(*this, gpu.sm.count),
      from_link_(*this, 1),
      link_replies_(*this, 1),
      dram_replies_(*this, gpu.dram.channels),
      cache_(gpu.l2) {
  choose_policies();
}

void L2Slice::start_kernel(bool keep_contents) {
  if (!keep_contents) {
    cache_.clear();
    choose_policies();
  } else if (policies_) {
    // Or else a kernel could use more prefetches than it made.
    policies_->forget_prefetches();
  }
  recent_reads_.clear();
  next_service_ = 0;
  read_credits_ = static_cast<std::int32_t>(config_.misses);
  write_credits_ = static_cast<std::int32_t>(config_.write_backs);
  link_credits_ = static_cast<std::int32_t>(config_.link_requests);
  served_ = 0;
  last_atomic_done_ = 0;
  data_port_ = {};
  write_back_port_ = {};
  link_port_ = {};
}

void L2Slice::preload(Line line) {
  const policy::RequestView view{.line = line, .sectors = kAllSectors, .kind = RequestKind::Write};
  Request request{.line = line};
  find_set(request);
  const L2Cache::Place place = cache_.locate(request.set, line);
  L2Cache::Slot slot = cache_.find(place);
  if (slot == L2Cache::kAbsent) {
    // Nothing is pending, so there is a victim. Its write-back is part of the copy's time.
    slot = policies_ ? cache_.victim(place, /*for_copy=*/false, *policies_, view)
                     : cache_.victim(place, /*for_copy=*/false);
    cache_.replace(place, slot);
    if (policies_) {
      policies_->inserted(place.set, SetDirectory::way_of(slot), view);
    }
  } else if (policies_) {
    policies_->hit(place.set, SetDirectory::way_of(slot), view);
  }
  cache_.touch(slot, /*evict_first=*/false);
  cache_.await(slot, kAllSectors);
  cache_.fill(slot, kAllSectors);
}

Crossbar::SliceInboxes L2Slice::inboxes() {
  return {&from_sms_, &from_link_, &link_replies_, &dram_replies_};
}

Cycle L2Slice::collect(std::span<const std::uint32_t> senders) {
  return std::min({from_sms_.collect(senders), from_link_.collect(senders),
                   link_replies_.collect(senders), dram_replies_.collect(senders)});
}

void L2Slice::find_set(Request& request) const {
  if (request.set != Request::kUnlocated) {
    return;
  }
  const AddressMap::Spot home = crossbar_.map().home(request.line);
  const std::uint64_t index = crossbar_.map().slice(home, partition_).index;
  request.copy = home.place != partition_;
  request.set = cache_.set_for(index + (home.place == partition_ ? 0 : kCopyIndexOffset));
}

Cycle L2Slice::run(Cycle first, Cycle end) {
  run_natively([this] { look_at_heads(); });
  return step_natively(first, end, [this](Cycle now) { return step(now); });
}

Cycle L2Slice::step(Cycle now) {
  while (dram_replies_.has_arrived(now)) {
    const Reply reply = take_from(dram_replies_);
    ++(reply.kind == RequestKind::Read ? read_credits_ : write_credits_);
    take_reply(reply, now);
  }
  while (link_replies_.has_arrived(now)) {
    ++link_credits_;
    take_reply(take_from(link_replies_), now);
  }

  if (now >= next_service_) {
    if (!serve_either(now)) {
      return next_arrival_after(now);
    }
    ++served_;
    next_service_ = std::max(now + 1, data_port_.free_at() / clock().period() - kDataQueueCycles);
  }
  const Cycle first_request = std::min(from_sms_.first_arrival(), from_link_.first_arrival());
  return std::min({std::max(first_request, next_service_), dram_replies_.first_arrival(),
                   link_replies_.first_arrival()});
}

/// A request that has arrived and could not be served must wait for some other message.
Cycle L2Slice::next_arrival_after(Cycle now) const {
  Cycle next = std::min(dram_replies_.first_arrival(), link_replies_.first_arrival());
  for (const Inbox<Request>* queue : {&from_sms_, &from_link_}) {
    next = queue->has_arrived(now) ? next : std::min(next, queue->first_arrival());
  }
  return next;
}

/// The older of the two first requests or, if that must wait, the other.
bool L2Slice::serve_either(Cycle now) {
  const bool link_first = from_link_.first_arrival() <= from_sms_.first_arrival();
  for (bool over_link = link_first;; over_link = !over_link) {
    Inbox<Request>& queue = over_link ? from_link_ : from_sms_;
    if (!queue.has_arrived(now)) {
      return false;
    }
    find_set(queue.front());
    if (serve(queue.front(), over_link, queue.first_arrival(), now)) {
      take_from(queue);
      return true;
    }
    if (over_link != link_first) {
      return false;
    }
  }
}

bool L2Slice::serve(const Request& request, bool over_link, Cycle arrival, Cycle now) {
  const bool joinable = request.kind == RequestKind::Read && !over_link;
  Visit visit{
      .request = request,
      .asker = {.line = request.line,
                .reply = {request.ticket, request.kind, request.sectors},
                .read = {static_cast<std::uint16_t>(crossbar_.cluster_of(request.sender)),
                         request.sender, request.sectors,
                         static_cast<std::uint8_t>(joinable ? crossbar_config_.multicast - 1 : 0)},
                .over_link = over_link},
      .arrival = arrival,
      .now = now};
  locate(visit);
  if (!(plain_ ? serve_cached(visit) : serve_specially(visit))) {
    return false;
  }
  count_served(request, visit.asker);
  return true;
}

void L2Slice::count_served(const Request& request, const Asker& asker) {
  using enum InstructionCount;
  const unsigned sectors = count_sectors(request.sectors);
  Counts<InstructionCount>& counts = counters().instructions[request.instruction];
  if (asker.over_link) {
    counters().machine[MachineCount::LinkSectors] += sectors;
  } else if (request.kind == RequestKind::Read) {
    counts[asker.merged ? MergedLoadSectors : L2ReadSectors] += sectors;
  } else if (request.kind != RequestKind::Prefetch) {
    counts[request.kind == RequestKind::Write ? L2WriteSectors : L2AtomicSectors] += sectors;
  }
}

void L2Slice::do_chore(const L2Cache::Chore& chore, Cycle now) {
  if (chore.fill != 0) {
    counters().machine[MachineCount::L2FillBytes] += bytes_of(chore.fill);
    ask_dram({.line = chore.line, .ticket = chore.slot, .sectors = chore.fill},
             write_back_port_.reserve(clock().time_of(now), write_back_ticks_));
  }
  if (chore.write != 0) {
    counters().machine[MachineCount::L2WriteBackBytes] += bytes_of(chore.write);
    ask_dram({.line = chore.line,
              .ticket = kNobodyWaits,
              .kind = RequestKind::Write,
              .sectors = chore.write},
             write_back_port_.reserve(clock().time_of(now), write_back_ticks_));
  }
}

void L2Slice::load_from_dram(const Request& request, SectorMask sectors, std::uint32_t ticket,
                             Cycle now) {
  counters().instructions[request.instruction][InstructionCount::DramLoadBytes] +=
      bytes_of(sectors);
  ask_dram({.line = request.line,
            .ticket = ticket,
            .sectors = sectors,
            .instruction = request.instruction,
            .sm = request.sender,
            .warp = request.warp,
            .prefetch = request.prefetch},
           clock().time_of(now));
}

void L2Slice::ask_dram(DramRequest request, Time departure) {
  --(request.kind == RequestKind::Read ? read_credits_ : write_credits_);
  request.sender = static_cast<std::uint16_t>(index_);
  crossbar_.send_to_dram(group(), departure, request);
}

/// `duration` is for how long its data occupies the link.
void L2Slice::ask_home(Request request, std::uint32_t ticket, Time duration, Cycle now) {
  --link_credits_;
  request.ticket = ticket;
  request.set = Request::kUnlocated;
  Time departure = clock().time_of(now);
  if (duration > 0) {
    departure = link_port_.reserve(departure, duration) + duration;
  }
  crossbar_.send_over_link(group(), index_, departure, request);
}

void L2Slice::take_reply(const Reply& reply, Cycle now) {
  if (reply.ticket == kNobodyWaits) {
    return;
  }
  if ((reply.ticket & kRelayed) != 0) {
    answer(askers_[reply.ticket & ~kRelayed], now);
    askers_.release(reply.ticket & ~kRelayed);
    return;
  }
  cache_.fill(reply.ticket, reply.sectors);
  askers_.erase_if(cache_.waiters(reply.ticket), [&](Asker& asker) {
    asker.awaited = without(asker.awaited, reply.sectors);
    if (asker.awaited == 0) {
      answer(asker, now);
    }
    return asker.awaited == 0;
  });
}

void L2Slice::answer_when_valid(const Visit& visit) {
  Asker asker = visit.asker;
  asker.awaited = without(visit.request.sectors, cache_.valid(visit.slot));
  if (asker.awaited == 0) {
    answer(asker, visit.now);
  } else {
    askers_.append(cache_.waiters(visit.slot), asker);
  }
}

void L2Slice::answer(const Asker& asker, Cycle now) {
  const Reply& reply = asker.reply;
  const unsigned sectors = returns_data(reply.kind) ? count_sectors(reply.sectors) : 0;
  if (asker.read.seats > 0 && !asker.merged) {
    recent_reads_.remember(asker.line, asker.read, now + crossbar_config_.multicast_window);
  }

  // An atomic's old value is read as part of its update.
  const Time duration =
      reply.kind == RequestKind::Read && !asker.merged ? sectors * read_sector_ticks_ : 0;
  Time departure = data_port_.reserve(clock().time_of(now), duration) + duration;
  if (!asker.over_link) {
    departure += clock().time_of(config_.latency);
    crossbar_.reply_to_sm(group(), index_, departure, {reply, asker.read.sm, asker.merged});
    return;
  }
  if (sectors > 0) {
    const Time crossing = sectors * link_sector_ticks_;
    departure = link_port_.reserve(departure, crossing) + crossing;
  }
  crossbar_.reply_over_link(group(), index_, departure, reply);
}

void L2Slice::add_usage(ResourceUsage& usage) const {
  const Time serving = clock().time_of(static_cast<Cycle>(served_));
  usage[Resource::L2].add(sm_cycles(std::max(data_port_.busy(), serving)));
  usage[Resource::L2Link].add(sm_cycles(link_port_.busy()));
}

}  // namespace gpusim
