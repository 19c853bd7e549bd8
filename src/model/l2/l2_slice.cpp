#include "l2/l2_slice.hpp"

#include <algorithm>

namespace gpusim {
namespace {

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
      multicast_room_(static_cast<std::uint8_t>(gpu.crossbar.multicast - 1)),
      multicast_window_(gpu.crossbar.multicast_window),
      masked_writes_(gpu.dram.masked_writes),
      run_lines_(lines_in_run(gpu)),
      crossbar_(crossbar),
      index_(index),
      partition_(index / (gpu.l2.slices / gpu.l2.partitions)),
      read_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.read_bandwidth)),
      write_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.write_bandwidth)),
      link_sector_ticks_(clock().ticks(kSectorBytes / gpu.l2.link_bandwidth)),
      write_back_ticks_(clock().ticks(gpu.l2.write_back_interval)),
      latency_(clock().time_of(gpu.l2.latency)),
      choices_(gpu.policies),
      is_default_(gpu.l2.enabled && !gpu.l2.perfect && policy::kL2Roles.all_built_in(gpu.policies)),
      host_ways_(low_bits(host_ways(gpu.l2))),
      atomics_(gpu.l2, clock()),
      from_sms_{{*this, gpu.sm.count}},
      from_link_{{*this, 1}},
      link_replies_(*this, 1),
      dram_replies_(*this, gpu.dram.channels),
      invalidations_(*this, 1),
      bulk_transfers_(*this, 1),
      tags_(gpu.l2, partition_),
      recent_reads_(gpu.crossbar.multicast_entries),
      remote_reads_(gpu.l2.ordered_reads) {
  L2Slice::reset();
}

void L2Slice::reset() {
  tags_.clear();
  refetches_.reset(std::uint64_t{tags_.sets()} * config_.ways);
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
    tags_.start_dirty(locate(line));
  }
}

Crossbar::SliceInboxes L2Slice::inboxes() {
  return {&from_sms_.inbox, &from_link_.inbox, &link_replies_,
          &dram_replies_,   &bulk_transfers_,  &invalidations_};
}

Cycle L2Slice::collect(std::span<const std::uint32_t> senders) {
  next_tag_update_ = std::min(
      {next_tag_update_, bulk_transfers_.collect(senders), invalidations_.collect(senders)});
  return std::min({collect(from_sms_.inbox, senders), collect(from_link_.inbox, senders),
                   collect(link_replies_, senders), collect(dram_replies_, senders),
                   next_tag_update_});
}

SliceAddress L2Slice::address_of(Line line) const {
  return crossbar_.map().line_in_slice(line, partition_);
}

L2Slice::Lookup L2Slice::look_up(const Request& request, const SliceAddress& address, Cycle now) {
  const L2Tags::Place place = tags_.locate(address.set, request.line);
  return {request, address, account(request.launch), place, tags_.find(place), now, now};
}

Cycle L2Slice::run(Cycle first, Cycle end) {
  return step_optimized(first, end, [this](Cycle now) { return step(now); });
}

Cycle L2Slice::step(Cycle now) {
  take_dram_replies(now);
  take_link_replies(now);
  if (next_tag_update_ <= now) [[unlikely]] {
    update_tags(now);
  }
  if (now >= next_service_ && !serve_requests(now)) {
    return next_arrival_after(now);
  }
  const Cycle first_request = std::min(from_sms_.ready(), from_link_.ready());
  return std::min({std::max(first_request, next_service_), dram_replies_.first_arrival(),
                   link_replies_.first_arrival(), next_tag_update_});
}

void L2Slice::take_dram_replies(Cycle now) {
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
    end_waits_for(Awaited::DramReply);
  }
}

void L2Slice::take_link_replies(Cycle now) {
  while (link_replies_.has_arrived(now)) {
    ++link_credits_;
    const Reply& reply = take(link_replies_);
    take_reply(reply, now);
    --account(reply.launch).in_flight;
    end_waits_for(Awaited::LinkReply);
  }
}

void L2Slice::end_waits_for(Awaited reply) {
  for (InputQueue* queue : {&from_sms_, &from_link_}) {
    queue->awaited = queue->awaited == reply ? Awaited::Nothing : queue->awaited;
  }
}

void L2Slice::update_tags(Cycle now) {
  while (invalidations_.has_arrived(now)) {
    drop_copy(invalidations_.take());
    next_service_ = std::max(next_service_, now) + 1;
  }
  while (bulk_transfers_.has_arrived(now)) {
    run_optimized([&] { apply(bulk_transfers_.take(), now); });
  }
  from_sms_.awaited = from_link_.awaited = Awaited::Nothing;
  next_tag_update_ = std::min(invalidations_.first_arrival(), bulk_transfers_.first_arrival());
}

/// A request that has arrived and is stalled can be served only after another message arrives.
Cycle L2Slice::next_arrival_after(Cycle now) const {
  Cycle next =
      std::min({dram_replies_.first_arrival(), link_replies_.first_arrival(), next_tag_update_});
  for (const InputQueue* queue : {&from_sms_, &from_link_}) {
    next = queue->inbox.has_arrived(now) ? next : std::min(next, queue->inbox.first_arrival());
  }
  return next;
}

/// Returns whether any was served. A read that merges leaves its cycle to one more request.
bool L2Slice::serve_requests(Cycle now) {
  unsigned served = 0;
  while ((served == 0 || (served == 1 && skipped_tag_stage_)) && serve_either(now)) {
    ++served;
  }
  if (served > 0) {
    const Time drained = std::max(data_port_.free_at(), atomics_.free_at());
    next_service_ = std::max(now + 1, clock().cycle_of(drained) - Cycle{config_.data_queue});
  }
  return served > 0;
}

/// Serves the request at the head of the queue whose turn it is or, if there is none or it must
/// wait, that of the other.
bool L2Slice::serve_either(Cycle now) {
  constexpr unsigned kSms = 1;
  constexpr unsigned kLink = 2;
  unsigned ready = (from_sms_.ready() <= now ? kSms : 0) | (from_link_.ready() <= now ? kLink : 0);
  while (ready != 0) {
    const bool over_link = ready == (kSms | kLink) ? link_has_turn_ : ready == kLink;
    InputQueue& queue = over_link ? from_link_ : from_sms_;
    if (serve(queue, over_link, now)) {
      take(queue.inbox);
      link_has_turn_ = !over_link;
      return true;
    }
    ready &= ~(over_link ? kLink : kSms);
  }
  return false;
}

bool L2Slice::serve(InputQueue& queue, bool over_link, Cycle now) {
  const SliceRequest& first = queue.inbox.front();
  Lookup lookup = look_up(first.request, first.address, now);
  lookup.arrival = queue.inbox.first_arrival();
  lookup.over_link = over_link;
  if (!is_default_ || first.request.host) [[unlikely]] {
    return serve_non_default(lookup);
  }
  if (!serve_cached(lookup)) {
    queue.awaited = lookup.awaited;
    return false;
  }
  count_served(lookup);
  return true;
}

void L2Slice::count_served(const Lookup& lookup) {
  using enum InstructionCount;
  const Request& request = lookup.request;
  skipped_tag_stage_ = lookup.merged();
  served_.add(lookup.account, skipped_tag_stage_ ? 0 : 1);
  const unsigned sectors = count_sectors(request.sectors);
  Counts<InstructionCount>& counts = lookup.account.instructions[request.instruction];
  if (lookup.over_link) {
    lookup.account.machine[MachineCount::LinkSectors] += sectors;
    return;
  }
  if (request.kind == RequestKind::Prefetch) {
    return;
  }
  lookup.account.machine[MachineCount::RemoteSectors] += lookup.remote() ? sectors : 0;
  if (request.kind == RequestKind::Read) {
    counts[lookup.merged() ? MergedLoadSectors : L2ReadSectors] += sectors;
  } else {
    counts[request.kind == RequestKind::Write ? L2WriteSectors : L2AtomicSectors] += sectors;
  }
}

void L2Slice::count_write(const Lookup& lookup, SectorMask overwritten) {
  lookup.account.machine[MachineCount::L2WrittenBytes] += bytes_of(lookup.request.sectors);
  lookup.account.machine[MachineCount::L2OverwrittenBytes] += bytes_of(overwritten);
}

void L2Slice::load_from_dram(const Lookup& lookup, SectorMask sectors, std::uint32_t id) {
  const Request& request = lookup.request;
  lookup.account.instructions[request.instruction][InstructionCount::DramLoadBytes] +=
      bytes_of(sectors);
  mshrs_.allocate();
  const DramAddress address = crossbar_.dram_address(request.line, lookup.address.index);
  DramRequest& sent = send_to_dram(request.line, lookup.account, clock().time_of(lookup.now));
  sent = {.line = request.line,
          .address = address,
          .id = id,
          .sender = static_cast<std::uint16_t>(index_),
          .sectors = sectors,
          .instruction = request.instruction,
          .launch = request.launch,
          .sm = request.sender,
          .warp = request.warp,
          .prefetch = request.prefetch,
          .block = request.block};
}

/// Returns the request, for the caller to write.
DramRequest& L2Slice::send_to_dram(Line line, Account& account, Time departure) {
  ++account.in_flight;
  return crossbar_.send_to_dram(group(), index_, departure, line);
}

/// Returns the request that was sent, which the caller may still change.
Request& L2Slice::send_to_home(const Lookup& lookup, std::uint32_t id, const LinkPath& path) {
  --link_credits_;
  ++lookup.account.in_flight;
  Request& sent = crossbar_.send_over_link(
      group(), path, static_cast<LaunchId>(lookup.request.launch), lookup.address.index);
  sent = lookup.request;
  sent.id = id;
  return sent;
}

/// A read carries no data, and so does not queue for the link.
Request& L2Slice::read_from_home(const Lookup& lookup, std::uint32_t id) {
  return send_to_home(lookup, id, {index_, lookup.address.home, clock().time_of(lookup.now)});
}

/// Returns when the data has passed the port.
Time L2Slice::occupy_data_port(Account& account, Time duration, Cycle now) {
  data_port_busy_.add(account, duration);
  return data_port_.reserve(clock().time_of(now), duration) + duration;
}

/// Queues a message that takes so many turns of a sector's time. One with none does not queue.
LinkPath L2Slice::cross_link(Account& account, std::uint32_t to, Time ready, unsigned turns) {
  const Time duration = turns * link_sector_ticks_;
  link_busy_.add(account, duration);
  return {index_, to, duration == 0 ? ready : link_port_.reserve(ready, duration) + duration,
          duration};
}

void L2Slice::count_link_data(Account& account, std::uint32_t to, SectorMask sectors) const {
  account.machine[MachineCount::LinkBytes] += bytes_of(sectors);
  account.link_bytes[partition_ * config_.partitions + to] += bytes_of(sectors);
}

MulticastGroup L2Slice::origin_of(const Lookup& lookup) const {
  const Request& request = lookup.request;
  const bool joinable =
      request.kind == RequestKind::Read && !lookup.over_link && !request.to_cluster;
  return {static_cast<std::uint16_t>(crossbar_.gpc_of(request.sender)), request.sender,
          request.sectors, joinable ? multicast_room_ : std::uint8_t{0}};
}

/// Field by field, since the host is slow to copy a structure that it has just put together.
void L2Slice::describe_requester(const Lookup& lookup, Requester& requester) const {
  const Request& request = lookup.request;
  requester.line = request.line;
  requester.reply = {request.id, request.kind, request.sectors,
                     static_cast<LaunchId>(request.launch)};
  requester.origin = origin_of(lookup);
  requester.over_link = lookup.over_link;
  requester.sharing = lookup.sharing;
}

Requester L2Slice::requester_of(const Lookup& lookup) const {
  Requester requester;
  describe_requester(lookup, requester);
  return requester;
}

void L2Slice::take_reply(const Reply& reply, Cycle now) {
  if (reply.id == kNoRequester) {
    return;
  }
  if ((reply.id & kUncached) != 0) {
    reply_to_held(mshrs_.take(reply.id & ~kUncached), now);
    return;
  }
  tags_.fill(reply.id, reply.sectors);
  const auto answer = [&](const Requester& requester) { reply_to_held(requester, now); };
  mshrs_.fill(tags_.mshr_targets(reply.id), reply.sectors, [&](const Requester& requester) {
    reply_to(requester, now);
    if (requester.turn) {
      remote_reads_.end_miss(*requester.turn, answer);
    }
  });
}

void L2Slice::reply_when_valid(const Lookup& lookup) {
  const SectorMask awaited = without(lookup.request.sectors, tags_.valid(lookup.slot));
  if (awaited != 0) {
    Requester& target = mshrs_.add_target(tags_.mshr_targets(lookup.slot), awaited);
    describe_requester(lookup, target);
    target.turn = lookup.remote() ? remote_reads_.add_miss() : std::nullopt;
  } else if (lookup.remote() && remote_reads_.holds_hits()) {
    remote_reads_.hold_hit(requester_of(lookup));
  } else {
    reply_to(lookup);
  }
}

void L2Slice::reply_to_held(const Requester& requester, Cycle now) {
  reply_to(requester, now);
}

void L2Slice::reply_to(const Requester& requester, Cycle now) {
  const Reply& reply = requester.reply;
  const unsigned sectors = returns_data(reply.kind) ? count_sectors(reply.sectors) : 0;
  if (requester.origin.room > 0 && !requester.merged()) {
    recent_reads_.remember(requester.line, requester.origin, now + multicast_window_);
  }

  // An atomic's old value is read as part of its update.
  const Time duration =
      reply.kind == RequestKind::Read && !requester.merged() ? sectors * read_sector_ticks_ : 0;
  Account& payer = account(reply.launch);
  const bool atomic = reply.kind == RequestKind::Atomic || reply.kind == RequestKind::Reduction;
  const Time departure =
      std::max(occupy_data_port(payer, duration, now), atomic ? atomics_.free_at() : 0);
  if (!requester.over_link) {
    crossbar_.reply_to_sm(group(), index_, departure + latency_,
                          {reply, requester.origin.sm, requester.sharing == Sharing::Reply});
    return;
  }
  const std::uint32_t asker = crossbar_.partition_of(requester.origin.sm);
  count_link_data(payer, asker, returns_data(reply.kind) ? reply.sectors : SectorMask{0});
  crossbar_.reply_over_link(group(), cross_link(payer, asker, departure, sectors), reply);
}

void L2Slice::add_usage(const Account& account, ResourceUsage& usage) const {
  const Time serving = clock().time_of(served_.read(account));
  usage[Resource::L2].add(kSmClock.cycles(
      std::max({data_port_busy_.read(account), atomics_busy_.read(account), serving})));
  usage[Resource::L2Atomics].add(kSmClock.cycles(atomics_busy_.read(account)));
  if (config_.partitions <= 2) {  // With more, the routers know which link is busiest.
    usage[Resource::L2Link].add(kSmClock.cycles(link_busy_.read(account)));
  }
}

}  // namespace gpusim
