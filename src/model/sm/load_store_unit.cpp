#include "sm/load_store_unit.hpp"

#include <algorithm>

namespace gpusim {
namespace {

constexpr Line kLineMask = ~Address{0} / kLineBytes;
/// Each warp slot has its own area of local memory, far above any address that a program uses.
constexpr Line kLocalRegion = Line{1} << 56;
constexpr Line kLocalAreaLines = Line{1} << 22;

/// By how many accesses the tag stage may run ahead of the data path.
constexpr std::uint32_t kDataQueueDepth = 16;
/// For how many lines before the tag stage the host is asked to load the tags.
constexpr std::size_t kLinesAhead = 6;

}  // namespace

LoadStoreUnit::LoadStoreUnit(const GpuConfig& gpu, const Wiring& wiring)
    : gpu_(gpu),
      wiring_(wiring),
      reply_sector_ticks_(
          gpu.crossbar.perfect ? 0 : sm_ticks(kSectorBytes / gpu.crossbar.reply_bandwidth)),
      missing_(gpu.sm.max_warps),
      requests_(gpu, wiring.sm, wiring.memory),
      data_backlog_(kDataQueueDepth),
      replies_(wiring.sm, gpu.l2.slices + 1) {}

void LoadStoreUnit::reset(std::uint64_t storage_bytes) {
  cache_.reset(storage_bytes - std::min(storage_bytes, gpu_.l1.reserved), gpu_.l1.ways);
  choose_policies();
  // Every read needs a line of the storage to land in, even one that is not kept.
  read_credits_ = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(storage_bytes / kLineBytes, 1, gpu_.l1.misses));
  translation_ready_.reset();
  write_credits_ = gpu_.l1.stores;
  data_room_ = 0;
  last_acknowledged_ = 0;
  data_backlog_.clear();
  requests_.reset();
  for (Port* port : {&address_stage_, &texture_stage_, &tag_stage_, &reply_port_}) {
    *port = {};
  }
}

void LoadStoreUnit::issue(const Issue& issue, Cycle now) {
  const RequestKind kind = issue.decoded.request;
  const Cycle interval = kind == RequestKind::Read ? 1 : gpu_.load_store.store_interval;
  const Cycle start = issue.decoded.pipe == Pipe::Texture
                          ? texture_stage_.reserve(now, gpu_.texture.interval)
                          : address_stage_.reserve(now, interval);
  if (!translation_ready_) {
    translation_ready_ = start + gpu_.load_store.first_access_latency;
  }
  Access access{.decoded = &issue.decoded,
                .earliest = std::max({start, issue.handed_over, *translation_ready_}) + 1,
                .origin = issue.origin,
                .kind = kind,
                .policy = issue.decoded.cache_policy};
  queue_access(issue, access);

  const bool was_empty = queue_.empty();
  queue_.push(accesses_.add(access));
  if (was_empty) {
    tag_wake_ = std::min(tag_wake_, tag_stage_free());
    wake_ = std::min(wake_, tag_wake_);
  }
}

void LoadStoreUnit::queue_access(const Issue& issue, Access& access) {
  // A copy that only fills in zeros reads nothing.
  const bool reads_nothing = issue.addresses != nullptr && issue.addresses->mask == 0;
  counts_of(access)[InstructionCount::Requests] += reads_nothing ? 0 : 1;
  if (issue.copy_destination != nullptr) {
    queue_copy(*issue.addresses, *issue.copy_destination, access);
  } else if (issue.addresses != nullptr) {
    queue_lines(*issue.addresses, access);
  }
  access.tag_cycles = std::max(1U, access.tag_cycles);
  access.data_cycles = std::max(access.tag_cycles, access.data_cycles);
}

void LoadStoreUnit::queue_copy(LaneAddresses source, LaneAddresses destination, Access& access) {
  const unsigned bytes = access.decoded->bytes;
  const BankCost cost = wiring_.patterns.shared(destination, bytes, BankAccess::Store);
  counts_of(access)[InstructionCount::Wavefronts] += cost.wavefronts;
  counts_of(access)[InstructionCount::IdealWavefronts] += cost.ideal_wavefronts;

  const LaneMask reading = source.mask;
  do {
    const LaneMask pass =
        cost.conflicts() == 0 ? kAllLanes : first_copy_pass(destination, bytes, gpu_.shared.banks);
    source.mask = reading & pass;
    queue_lines(source, access);
    destination.mask &= ~pass;
  } while (destination.mask != 0);
  access.data_cycles = cost.cycles;
  access.conflicts = cost.conflicts();
}

void LoadStoreUnit::queue_lines(const LaneAddresses& addresses, Access& access) {
  const Decoded& decoded = *access.decoded;
  const bool local = decoded.local;
  const auto [footprint, shift, banks] =
      local ? wiring_.patterns.local(addresses, decoded.bytes, decoded.coalescing)
            : wiring_.patterns.global(addresses, decoded.bytes, decoded.coalescing);
  const Line area = local ? local_area(access.origin.warp) : 0;
  const Line within_area = local ? kLocalAreaLines - 1 : kLineMask;
  const AllocationCount traffic = access.kind == RequestKind::Read ? AllocationCount::ReadSectors
                                                                   : AllocationCount::WriteSectors;
  for (const LineAccess& part : footprint.lines) {
    const Line line = area + ((part.line + shift) & within_area);
    lines_.push(part).line = line;
    if (lines_.size() <= kLinesAhead) {
      cache_.prefetch_set(line);
    }
    group().count_for_allocation(line, traffic, count_sectors(part.sectors));
  }
  const auto lines = static_cast<unsigned>(footprint.lines.size());
  // The texture path looks up one line at a time.
  const unsigned tag_cycles =
      decoded.pipe == Pipe::Texture || lines == 1 ? lines : tag_wavefronts(footprint, shift);
  access.lines_left += lines;
  access.tag_cycles += tag_cycles;
  access.data_cycles = banks.cycles;
  access.conflicts = banks.conflicts();

  Counts<InstructionCount>& counts = counts_of(access);
  counts[InstructionCount::Sectors] += footprint.sectors;
  counts[InstructionCount::IdealSectors] += footprint.ideal_sectors;
  counts[InstructionCount::TagWavefronts] += tag_cycles;
}

Line LoadStoreUnit::local_area(unsigned warp) const {
  return kLocalRegion + (Line{wiring_.sm_index} * gpu_.sm.max_warps + warp) * kLocalAreaLines;
}

void LoadStoreUnit::step(Cycle now) {
  while (reply_wake() <= now) {
    take_reply(replies_.take(), now);
  }
  requests_.send_due(now);
  run_tag_stage(now);
  if (policies_) [[unlikely]] {
    run_prefetchers(now);
  }
  const bool awaits_departure = requests_.full() || policies_;
  wake_ =
      std::min({tag_wake_, reply_wake(), awaits_departure ? requests_.next_departure() : kNever});
}

Cycle LoadStoreUnit::send_requests_before(Cycle end) {
  requests_.send_due(end - 1);
  return requests_.next_departure();
}

Cycle LoadStoreUnit::collect(std::span<const std::uint32_t> senders) {
  const Cycle first = replies_.collect(senders);
  wake_ = std::min(wake_, reply_wake());
  return first;
}

Cycle LoadStoreUnit::tag_stage_free() const {
  if (queue_.empty() || loads_in_flight_ == gpu_.load_store.loads) {
    return kNever;
  }
  return std::max({accesses_[queue_.front()].earliest, tag_stage_.free_at(), data_room_});
}

void LoadStoreUnit::run_tag_stage(Cycle now) {
  tag_wake_ = tag_stage_free();
  if (tag_wake_ > now) {
    return;
  }
  const AccessId id = queue_.front();
  for (Access& access = accesses_[id]; access.lines_left > 0; --access.lines_left) {
    const LineAccess& line = lines_.front();
    if (!(policies_ ? look_up_by_policy(id, line, now) : look_up(id, line, now))) {
      // A reply or a departure must come first, and either wakes the unit.
      tag_wake_ = kNever;
      return;
    }
    if (lines_.size() > kLinesAhead) {
      cache_.prefetch_set(lines_[kLinesAhead].line);
    }
    lines_.pop();
  }
  queue_.pop();
  leave_tag_stage(id, now);
  tag_wake_ = tag_stage_free();
}

/// Returns false, having changed nothing, if the line must wait.
bool LoadStoreUnit::look_up(AccessId id, const LineAccess& line, Cycle now) {
  Access& access = accesses_[id];
  if (access.kind == RequestKind::Read && access.policy != CachePolicy::BypassL1) {
    return read_through_cache(id, line, now);
  }
  if (access.kind == RequestKind::Write) {
    return store(access, line, now);
  }
  if (!can_send(access.kind)) {
    return false;
  }
  if (access.kind != RequestKind::Read) {
    cache_.invalidate(line.line, line.sectors);
  }
  if (returns_data(access.kind)) {
    ++access.awaited;
    send(request_for(access, line, kUncached | id), now);
  } else {
    send(request_for(access, line, access.origin.warp), now);
  }
  return true;
}

bool LoadStoreUnit::store(const Access& access, const LineAccess& line, Cycle now) {
  if (!send_store(request_for(access, line, access.origin.warp), now)) {
    return false;
  }
  if (access.policy != CachePolicy::BypassL1) {
    cache_.write(line.line, line.bytes.whole_sectors(), gpu_.l1.write_allocate);
  }
  return true;
}

bool LoadStoreUnit::send_store(const Request& request, Cycle now) {
  if (!requests_.merge(request)) {
    if (!can_send(RequestKind::Write)) {
      return false;
    }
    send(request, now);
  }
  return true;
}

bool LoadStoreUnit::read_through_cache(AccessId id, const LineAccess& line, Cycle now) {
  Access& access = accesses_[id];
  const auto lookup =
      cache_.read(line.line, line.sectors, access.policy, id, can_send(access.kind));
  if (!lookup) {
    return false;
  }
  counts_of(access)[InstructionCount::L1HitSectors] +=
      count_sectors(without(line.sectors, lookup->missing));
  if (lookup->waits || !lookup->ticket) {
    ++access.awaited;
  }
  if (lookup->missing != 0) {
    const Request request = request_for(access, {.line = line.line, .sectors = lookup->missing},
                                        lookup->ticket.value_or(kUncached | id));
    if (!lookup->ticket || !requests_.merge(request)) {
      send(request, now);
    }
  }
  return true;
}

bool LoadStoreUnit::can_send(RequestKind kind) const {
  return (returns_data(kind) ? read_credits_ : write_credits_) > 0 && !requests_.full();
}

Request LoadStoreUnit::request_for(const Access& access, const LineAccess& line,
                                   std::uint32_t ticket) const {
  const bool atomic = access.kind == RequestKind::Atomic || access.kind == RequestKind::Reduction;
  return {.line = line.line,
          .bytes = line.bytes,
          .instruction = access.origin.instruction,
          .ticket = ticket,
          .sender = wiring_.sm_index,
          .kind = access.kind,
          .sectors = line.sectors,
          .updates = static_cast<std::uint8_t>(atomic ? line.atomic_updates() : 0),
          .rounds = static_cast<std::uint8_t>(atomic ? line.atomic_rounds() : 0),
          .warp = static_cast<std::uint16_t>(access.origin.warp & kWarpMask),
          .floating_point = access.decoded->floating_point,
          .evict_first = access.policy == CachePolicy::EvictFirst};
}

void LoadStoreUnit::send(const Request& request, Cycle now) {
  if (returns_data(request.kind)) {
    --read_credits_;
    // The reply adds its own cycle, which leaves the latency with no need to remember this one.
    counters().machine[MachineCount::MissCycles] -= now;
  } else {
    --write_credits_;
    wiring_.listener.write_sent(request.ticket);
  }
  requests_.push(request, now);
}

void LoadStoreUnit::leave_tag_stage(AccessId id, Cycle now) {
  const Access& access = accesses_[id];
  tag_stage_.reserve(now, access.tag_cycles);
  wiring_.listener.left_queue(access.origin.warp, access.decoded->pipe, now);
  if (access.awaited == 0) {
    finish(id, now);
  } else {
    ++loads_in_flight_;
    accesses_.link(missing_[access.origin.warp], id);
  }
}

Cycle LoadStoreUnit::reply_wake() const {
  return std::max(replies_.first_arrival(), sm_cycle_of(reply_port_.free_at()));
}

void LoadStoreUnit::take_reply(const Reply& reply, Cycle now) {
  if (!returns_data(reply.kind)) {
    ++write_credits_;
    if (reply.kind != RequestKind::Prefetch) {
      last_acknowledged_ = now;
      wiring_.listener.write_acknowledged(reply.ticket, now);
    }
    return;
  }
  reply_port_.reserve(now * kTicksPerSmCycle, count_sectors(reply.sectors) * reply_sector_ticks_);
  ++read_credits_;

  Counts<MachineCount>& machine = counters().machine;
  machine[MachineCount::CrossbarReplyBytes] += bytes_of(reply.sectors);
  machine[MachineCount::MissCycles] += now;
  ++machine[MachineCount::MissRequests];

  if ((reply.ticket & kUncached) != 0) {
    line_arrived(reply.ticket & ~kUncached, now);
  } else {
    cache_.fill(reply.ticket, reply.sectors, [&](AccessId id) { line_arrived(id, now); });
  }
}

void LoadStoreUnit::line_arrived(AccessId id, Cycle now) {
  if (--accesses_[id].awaited != 0) {
    return;
  }
  PoolList& missing = missing_[accesses_[id].origin.warp];
  while (!missing.empty() && accesses_[accesses_.first(missing)].awaited == 0) {
    --loads_in_flight_;
    finish(accesses_.unlink_after(missing, kNoPoolItem), now);
  }
}

void LoadStoreUnit::finish(AccessId id, Cycle now) {
  const Access access = accesses_[id];
  accesses_.release(id);
  const Service service =
      wiring_.data_path.serve(access.origin.warp, access.data_cycles, access.conflicts, now);
  data_room_ = data_backlog_.join(service.start);
  // The latency runs from issue, so it includes the cycle before the tag stage.
  const Cycle ready = service.ready + access.decoded->latency - 1;
  wiring_.listener.finished(access.origin, std::max(ready, now + 1), now);
}

void LoadStoreUnit::prefetch_for(Cycle end) const {
  constexpr std::size_t kMost = 128;
  for (const auto& [order, reply] : replies_.upcoming(end, kMost)) {
    if (reply.kind == RequestKind::Read && (reply.ticket & kUncached) == 0) {
      cache_.prefetch_line(reply.ticket);
    }
  }
}

void LoadStoreUnit::list_memory(HotMemory& memory) const {
  replies_.list_memory(memory);
  queue_.list_memory(memory);
  lines_.list_memory(memory);
  requests_.list_memory(memory);
  data_backlog_.list_memory(memory);
  memory.add(missing_);
  accesses_.list_memory(memory);
  cache_.list_memory(memory);
}

void LoadStoreUnit::add_usage(ResourceUsage& usage) const {
  usage[Resource::L1Tags].add(
      static_cast<double>(std::max(tag_stage_.busy(), address_stage_.busy())));
  usage[Resource::TexturePath].add(static_cast<double>(texture_stage_.busy()));
  usage[Resource::CrossbarRequests].add(sm_cycles(requests_.busy()));
  usage[Resource::CrossbarReplies].add(sm_cycles(reply_port_.busy()));
}

}  // namespace gpusim
