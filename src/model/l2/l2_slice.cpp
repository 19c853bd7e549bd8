#include "l2/l2_slice.hpp"

#include <algorithm>

namespace gpusim {
namespace {

/// Keeps a remote line out of the set that holds the home line with the same index.
constexpr std::uint64_t kRemoteIndexOffset = std::uint64_t{1} << 60;

std::uint32_t lines_in_run(const GpuConfig& gpu) {
  constexpr std::uint64_t kMostBytes = 1024;  // Each line costs a look-up at every write-back.
  return static_cast<std::uint32_t>(
      std::min({gpu.dram.row_interleave, gpu.l2.interleave, gpu.l2.pair_interleave,
                gpu.l2.partition_interleave, kMostBytes}) /
      kLineBytes);
}

}  // namespace

L2Slice::L2Slice(const GpuPlacement& placement, const GpuConfig& gpu, const Crossbar& crossbar,
                 std::uint32_t index)
    : GpuPart(placement, crossbar.l2_clock()),
      config_(gpu.l2),
      crossbar_config_(gpu.crossbar),
      masked_writes_(gpu.dram.masked_writes),
      run_lines_(lines_in_run(gpu)),
      crossbar_(crossbar),
      index_(index),
      partition_(index / (gpu.l2.slices / gpu.l2.partitions)),
      read_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.read_bandwidth)),
      write_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.write_bandwidth)),
      link_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.link_bandwidth)),
      write_back_ticks_(clock().ticks(gpu.l2.write_back_interval)),
      choices_(gpu.policies),
      is_default_(gpu.l2.enabled && !gpu.l2.perfect && policy::kL2Roles.all_built_in(gpu.policies)),
      host_ways_(low_bits(host_ways(gpu.l2))),
      atomics_(gpu.l2, clock()),
      from_sms_(*this, gpu.sm.count),
      from_link_(*this, 1),
      link_replies_(*this, 1),
      dram_replies_(*this, gpu.dram.channels),
      invalidations_(*this, 1),
      bulk_transfers_(*this, 1),
      tags_(gpu.l2),
      recent_reads_(gpu.crossbar.multicast_entries),
      remote_reads_(gpu.l2.ordered_reads) {
  L2Slice::reset();
}

void L2Slice::reset() {
  tags_.clear();
  choose_policies();
  recent_reads_.clear();
  next_service_ = 0;
  link_has_turn_ = true;
  mshrs_.reset(config_.mshrs);
  write_credits_ = static_cast<std::int32_t>(config_.write_backs);
  link_credits_ = static_cast<std::int32_t>(config_.link_requests);
  atomics_.reset();
  data_port_ = {};
  write_back_port_ = {};
  link_port_ = {};
}

void L2Slice::start_dirty(Line line) {
  if (config_.enabled && !config_.perfect) {
    SliceRequest queued{{.line = line}};
    tags_.start_dirty(tags_.locate(index_of(queued).set, line));
  }
}

Crossbar::SliceInboxes L2Slice::inboxes() {
  return {&from_sms_,     &from_link_,      &link_replies_,
          &dram_replies_, &bulk_transfers_, &invalidations_};
}

Cycle L2Slice::collect(std::span<const std::uint32_t> senders) {
  next_tag_update_ = std::min(
      {next_tag_update_, bulk_transfers_.collect(senders), invalidations_.collect(senders)});
  return std::min({from_sms_.collect(senders), from_link_.collect(senders),
                   link_replies_.collect(senders), dram_replies_.collect(senders),
                   next_tag_update_});
}

const SetIndex& L2Slice::index_of(SliceRequest& queued) const {
  if (!queued.index.known()) {
    const AddressMap::Location home = crossbar_.map().home(queued.request.line);
    const std::uint64_t index = crossbar_.map().slice(home, partition_).index;
    const bool remote = home.place != partition_;
    queued.index = {tags_.set_for(index + (remote ? kRemoteIndexOffset : 0)), remote};
  }
  return queued.index;
}

Cycle L2Slice::run(Cycle first, Cycle end) {
  host_prefetch_queue_heads();
  return step_optimized(first, end, [this](Cycle now) { return step(now); });
}

Cycle L2Slice::step(Cycle now) {
  while (dram_replies_.has_arrived(now)) {
    Reply reply = take(dram_replies_);
    if (reply.kind == RequestKind::Read) {
      mshrs_.release();
      if (reply.id >= kFillForWrite) {
        reply.id = write_after_fill(reply.id - kFillForWrite, now);
      }
    } else {
      ++write_credits_;
    }
    take_reply(reply, now);
  }
  while (link_replies_.has_arrived(now)) {
    ++link_credits_;
    const Reply reply = take(link_replies_);
    take_reply(reply, now);
    --account(reply.launch).in_flight;
  }
  if (next_tag_update_ <= now) [[unlikely]] {
    update_tags(now);
  }

  if (now >= next_service_) {
    if (!serve_either(now)) {
      return next_arrival_after(now);
    }
    if (skipped_tag_stage_) {
      serve_either(now);
    }
    const Time drained = std::max(data_port_.free_at(), atomics_.free_at());
    next_service_ = std::max(now + 1, clock().cycle_of(drained) - Cycle{config_.data_queue});
  }
  const Cycle first_request = std::min(from_sms_.first_arrival(), from_link_.first_arrival());
  return std::min({std::max(first_request, next_service_), dram_replies_.first_arrival(),
                   link_replies_.first_arrival(), next_tag_update_});
}

void L2Slice::update_tags(Cycle now) {
  while (invalidations_.has_arrived(now)) {
    drop_copy(invalidations_.take());
    next_service_ = std::max(next_service_, now) + 1;
  }
  while (bulk_transfers_.has_arrived(now)) {
    run_optimized([&] { apply(bulk_transfers_.take(), now); });
  }
  next_tag_update_ = std::min(invalidations_.first_arrival(), bulk_transfers_.first_arrival());
}

/// A request that has arrived and is stalled can be served only after another message arrives.
Cycle L2Slice::next_arrival_after(Cycle now) const {
  Cycle next =
      std::min({dram_replies_.first_arrival(), link_replies_.first_arrival(), next_tag_update_});
  for (const Inbox<SliceRequest>* queue : {&from_sms_, &from_link_}) {
    next = queue->has_arrived(now) ? next : std::min(next, queue->first_arrival());
  }
  return next;
}

/// Serves the request at the head of the queue whose turn it is or, if there is none or it must
/// wait, that of the other.
bool L2Slice::serve_either(Cycle now) {
  for (const bool over_link : {link_has_turn_, !link_has_turn_}) {
    Inbox<SliceRequest>& queue = over_link ? from_link_ : from_sms_;
    if (queue.has_arrived(now) && serve(queue.front(), over_link, queue.first_arrival(), now)) {
      take(queue);
      link_has_turn_ = !over_link;
      return true;
    }
  }
  return false;
}

bool L2Slice::serve(SliceRequest& queued, bool over_link, Cycle arrival, Cycle now) {
  const Request& request = queued.request;
  const SetIndex& index = index_of(queued);
  const bool joinable = request.kind == RequestKind::Read && !over_link && !request.to_cluster;
  Lookup lookup{
      .request = request,
      .account = account(request.launch),
      .requester = {.line = request.line,
                    .reply = {request.id, request.kind, request.sectors,
                              static_cast<LaunchId>(request.launch)},
                    .origin = {static_cast<std::uint16_t>(crossbar_.gpc_of(request.sender)),
                               request.sender, request.sectors,
                               static_cast<std::uint8_t>(joinable ? crossbar_config_.multicast - 1
                                                                  : 0)},
                    .over_link = over_link},
      .remote = index.remote,
      .place = tags_.locate(index.set, request.line),
      .arrival = arrival,
      .now = now};
  lookup.slot = tags_.find(lookup.place);
  if (!(is_default_ && !request.host ? serve_cached(lookup) : serve_non_default(lookup))) {
    return false;
  }
  skipped_tag_stage_ = lookup.requester.merged();
  count_served(lookup);
  return true;
}

void L2Slice::count_served(const Lookup& lookup) {
  using enum InstructionCount;
  const Request& request = lookup.request;
  const Requester& requester = lookup.requester;
  served_.add(lookup.account, skipped_tag_stage_ ? 0 : 1);
  const unsigned sectors = count_sectors(request.sectors);
  Counts<InstructionCount>& counts = lookup.account.instructions[request.instruction];
  if (requester.over_link) {
    lookup.account.machine[MachineCount::LinkSectors] += sectors;
  } else if (request.kind == RequestKind::Read) {
    counts[requester.merged() ? MergedLoadSectors : L2ReadSectors] += sectors;
  } else if (request.kind != RequestKind::Prefetch) {
    counts[request.kind == RequestKind::Write ? L2WriteSectors : L2AtomicSectors] += sectors;
  }
}

void L2Slice::count_write(const Lookup& lookup, SectorMask overwritten) {
  lookup.account.machine[MachineCount::L2WrittenBytes] += bytes_of(lookup.request.sectors);
  lookup.account.machine[MachineCount::L2OverwrittenBytes] += bytes_of(overwritten);
}

void L2Slice::load_from_dram(const Request& request, SectorMask sectors, std::uint32_t id,
                             Cycle now) {
  account(request.launch).instructions[request.instruction][InstructionCount::DramLoadBytes] +=
      bytes_of(sectors);
  send_to_dram({.line = request.line,
                .id = id,
                .sectors = sectors,
                .instruction = request.instruction,
                .launch = request.launch,
                .sm = request.sender,
                .warp = request.warp,
                .prefetch = request.prefetch},
               clock().time_of(now));
}

void L2Slice::send_to_dram(DramRequest request, Time departure) {
  if (request.kind == RequestKind::Read) {
    mshrs_.allocate();
  } else {
    --write_credits_;
  }
  request.sender = static_cast<std::uint16_t>(index_);
  ++account(request.launch).in_flight;
  crossbar_.send_to_dram(group(), departure, request);
}

/// Its data occupies the link for `duration`. Returns when it has left.
Time L2Slice::send_to_home(Request request, std::uint32_t id, Time duration, Cycle now) {
  --link_credits_;
  request.id = id;
  Account& payer = account(request.launch);
  ++payer.in_flight;
  const Time departure = cross_link(payer, clock().time_of(now), duration);
  crossbar_.send_over_link(group(), index_, departure, request);
  return departure;
}

/// Returns when the data has passed the port.
Time L2Slice::occupy_data_port(Account& account, Time duration, Cycle now) {
  data_port_busy_.add(account, duration);
  return data_port_.reserve(clock().time_of(now), duration) + duration;
}

/// Returns when a message has left. One with no data does not queue for the link.
Time L2Slice::cross_link(Account& account, Time departure, Time duration) {
  link_busy_.add(account, duration);
  return duration == 0 ? departure : link_port_.reserve(departure, duration) + duration;
}

void L2Slice::take_reply(const Reply& reply, Cycle now) {
  if (reply.id == kNoRequester) {
    return;
  }
  if ((reply.id & kUncached) != 0) {
    reply_to(mshrs_.take(reply.id & ~kUncached), now);
    return;
  }
  tags_.fill(reply.id, reply.sectors);
  const auto answer = [&](const Requester& requester) { reply_to(requester, now); };
  mshrs_.fill(tags_.mshr_targets(reply.id), reply.sectors, [&](const Requester& requester) {
    answer(requester);
    if (requester.turn) {
      remote_reads_.end_miss(*requester.turn, answer);
    }
  });
}

void L2Slice::reply_when_valid(Lookup& lookup) {
  const SectorMask awaited = without(lookup.request.sectors, tags_.valid(lookup.slot));
  if (awaited != 0) {
    lookup.requester.turn = lookup.remote ? remote_reads_.add_miss() : std::nullopt;
    mshrs_.add_target(tags_.mshr_targets(lookup.slot), lookup.requester, awaited);
  } else if (!lookup.remote || !remote_reads_.holds_hit(lookup.requester)) {
    reply_to(lookup.requester, lookup.now);
  }
}

void L2Slice::reply_to(const Requester& requester, Cycle now) {
  const Reply& reply = requester.reply;
  const unsigned sectors = returns_data(reply.kind) ? count_sectors(reply.sectors) : 0;
  if (requester.origin.room > 0 && !requester.merged()) {
    recent_reads_.remember(requester.line, requester.origin,
                           now + crossbar_config_.multicast_window);
  }

  // An atomic's old value is read as part of its update.
  const Time duration =
      reply.kind == RequestKind::Read && !requester.merged() ? sectors * read_sector_ticks_ : 0;
  Account& payer = account(reply.launch);
  const bool atomic = reply.kind == RequestKind::Atomic || reply.kind == RequestKind::Reduction;
  const Time departure =
      std::max(occupy_data_port(payer, duration, now), atomic ? atomics_.free_at() : 0);
  if (!requester.over_link) {
    crossbar_.reply_to_sm(group(), index_, departure + clock().time_of(config_.latency),
                          {reply, requester.origin.sm, requester.sharing == Sharing::Reply});
    return;
  }
  crossbar_.reply_over_link(group(), index_,
                            cross_link(payer, departure, sectors * link_sector_ticks_), reply);
}

void L2Slice::add_usage(const Account& account, ResourceUsage& usage) const {
  const Time serving = clock().time_of(served_.read(account));
  usage[Resource::L2].add(kSmClock.cycles(
      std::max({data_port_busy_.read(account), atomics_busy_.read(account), serving})));
  usage[Resource::L2Link].add(kSmClock.cycles(link_busy_.read(account)));
}

}  // namespace gpusim
