#include "dram/dram_channel.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {

DramChannel::DramChannel(const GpuPlacement& placement, const GpuConfig& gpu,
                         const Crossbar& crossbar, std::uint32_t index)
    : GpuPart(placement,
              Clock(static_cast<double>(gpu.dram.clock), static_cast<double>(gpu.sm.clock))),
      config_(gpu.dram),
      crossbar_(crossbar),
      index_(index),
      drain_(gpu.dram),
      timing_(gpu.dram),
      scheduler_(gpu, *this, index, timing_),
      inbox_(*this, gpu.l2.slices) {}

void DramChannel::reset() {
  drain_.reset();
  timing_.reset();
  scheduler_.reset();
}

Cycle DramChannel::run(Cycle first, Cycle end) {
  return step_optimized(first, end, [this](Cycle now) { return step(now); });
}

Cycle DramChannel::step(Cycle now) {
  if (config_.perfect) [[unlikely]] {
    return serve_perfectly(now);
  }
  const bool refreshes = timing_.next_refresh() <= now;
  if (refreshes) [[unlikely]] {
    refresh(now);
  }
  if (refreshes || (inbox_.has_arrived(now) && !is_blocked())) {
    admit_arrivals(now);
    turn_around_if_due(now);
  }
  for (unsigned pseudo_channel = 0; pseudo_channel < timing_.pseudo_channels(); ++pseudo_channel) {
    if (scheduler_.next_command(pseudo_channel) <= now) {
      transfer_if_ready(pseudo_channel, now);
      scheduler_.activate_row(pseudo_channel, now);
    }
  }
  turn_around_if_due(now);
  return std::min(is_blocked() ? kNever : inbox_.first_arrival(), scheduler_.next_command());
}

void DramChannel::refresh(Cycle now) {
  for (const unsigned bank : SetBits(timing_.refresh_until(now))) {
    scheduler_.note_refresh(bank, now);
  }
}

Cycle DramChannel::serve_perfectly(Cycle now) {
  while (inbox_.has_arrived(now)) {
    const DramRequest request = inbox_.take();
    reply(request, now);
    count_access(request, /*row_hit=*/true);
  }
  return inbox_.first_arrival();
}

bool DramChannel::is_blocked() const {
  return refused_ && !scheduler_.has_room_for(*refused_);
}

void DramChannel::admit_arrivals(Cycle now) {
  refused_.reset();
  while (inbox_.has_arrived(now)) {
    const DramRequest& request = inbox_.front();
    const DramScheduler::Entry entry = scheduler_.entry_for(request);
    if (!scheduler_.has_room_for(entry)) {
      refused_ = entry;
      return;
    }
    scheduler_.enqueue(request, entry, now);
    if (request.kind != RequestKind::Read) {
      // Writes are posted: the slice needs only its credit back.
      reply(request, now);
    }
    inbox_.take();
  }
}

void DramChannel::turn_around_if_due(Cycle now) {
  if (drain_.turns(scheduler_.direction(), scheduler_.level(Direction::Read),
                   scheduler_.level(Direction::Write))) {
    ++turnarounds_;
    scheduler_.switch_direction(now);
  }
}

void DramChannel::transfer_if_ready(unsigned pseudo_channel, Cycle now) {
  const DramScheduler::Served served = scheduler_.issue_column_command(pseudo_channel, now);
  if (served.request == nullptr) {
    return;
  }
  const DramRequest& request = *served.request;
  if (direction_of(request) == scheduler_.direction()) {
    drain_.note_served();
  }
  if (request.kind == RequestKind::Read) {
    reply(request, served.data_end);
  }
  bus_busy_.add(account(request.launch), timing_.channel_cycles(count_sectors(request.sectors)));
  count_access(request, served.row_hit);
}

void DramChannel::reply(const DramRequest& request, Cycle departure) {
  crossbar_.reply_from_dram(group(), index_, request.sender, clock().time_of(departure),
                            {request.id, request.kind, request.sectors});
}

void DramChannel::count_access(const DramRequest& request, bool row_hit) {
  const bool reading = request.kind == RequestKind::Read;
  const std::uint64_t bytes = bytes_of(request.sectors);
  Account& payer = account(request.launch);
  Counts<MachineCount>& machine = payer.machine;
  machine[reading ? MachineCount::DramReadBytes : MachineCount::DramWriteBytes] += bytes;
  ++machine[MachineCount::DramAccesses];
  machine[MachineCount::DramRowHits] += row_hit ? 1 : 0;
  machine[MachineCount::DramTurnarounds] += std::exchange(turnarounds_, 0);
  payer.allocations.count(
      request.line, reading ? AllocationCount::DramReadBytes : AllocationCount::DramWriteBytes,
      bytes);
  if (scheduler_.has_policies()) {
    credit_policies(payer);
  }
  --payer.in_flight;
}

void DramChannel::list_working_set(WorkingSet& memory) const {
  memory.add(this, sizeof *this);
  timing_.list_working_set(memory);
  scheduler_.list_working_set(memory);
  inbox_.list_working_set(memory);
}

void DramChannel::add_usage(const Account& account, ResourceUsage& usage) const {
  usage[Resource::Dram].add(kSmClock.cycles(clock().time_of(bus_busy_.read(account))));
}

}  // namespace gpusim
