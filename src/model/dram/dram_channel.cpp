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
      timing_(gpu.dram),
      scheduler_(gpu, *this, index, timing_),
      inbox_(*this, gpu.l2.slices) {}

void DramChannel::reset() {
  served_in_batch_ = 0;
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
  if (timing_.next_refresh() <= now) {
    for (const unsigned bank : SetBits(timing_.refresh_until(now))) {
      scheduler_.update_bank(bank);
    }
  }
  while (inbox_.has_arrived(now) && has_room_for_first()) {
    accept(inbox_.take(), now);
  }
  turn_around_if_due();
  transfer_if_ready(now);
  turn_around_if_due();
  scheduler_.activate_rows(now);

  const bool blocked = inbox_.has_arrived(now) && !has_room_for_first();
  return std::min(blocked ? kNever : inbox_.first_arrival(), scheduler_.next_command());
}

Cycle DramChannel::serve_perfectly(Cycle now) {
  while (inbox_.has_arrived(now)) {
    const DramRequest request = inbox_.take();
    reply(request, now);
    count_access(request, /*row_hit=*/true);
  }
  return inbox_.first_arrival();
}

bool DramChannel::has_room_for_first() const {
  const Direction direction = direction_of(inbox_.front());
  return scheduler_.queued(direction) <
         (direction == Direction::Read ? config_.read_queue : config_.write_queue);
}

void DramChannel::accept(const DramRequest& request, Cycle now) {
  const AddressMap& map = crossbar_.map();
  const auto [bank, row] = map.row(map.channel(map.home(request.line)));
  scheduler_.enqueue(request, bank, row);
  if (request.kind != RequestKind::Read) {
    // Writes are posted: the slice needs only its credit back.
    reply(request, now);
  }
}

/// Writes wait until a batch of them has gathered, unless there is nothing to read.
void DramChannel::turn_around_if_due() {
  const Direction other = opposite(scheduler_.direction());
  const std::uint32_t waiting = scheduler_.queued(other);
  const std::uint32_t enough =
      other == Direction::Write ? std::min(config_.batch, config_.write_queue) : 1;
  const bool batch_done = served_in_batch_ >= config_.batch && waiting >= enough;
  if (waiting > 0 && (batch_done || scheduler_.queued(scheduler_.direction()) == 0)) {
    served_in_batch_ = 0;
    ++turnarounds_;
    scheduler_.switch_direction();
  }
}

void DramChannel::transfer_if_ready(Cycle now) {
  if (const auto served = scheduler_.issue_column_command(now)) {
    ++served_in_batch_;
    if (served->request.kind == RequestKind::Read) {
      reply(served->request, served->data_end);
    }
    bus_busy_.add(account(served->request.launch),
                  timing_.bus_cycles(count_sectors(served->request.sectors)));
    count_access(served->request, served->row_hit);
  }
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
  scheduler_.list_working_set(memory);
  timing_.list_working_set(memory);
  inbox_.list_working_set(memory);
}

void DramChannel::add_usage(const Account& account, ResourceUsage& usage) const {
  usage[Resource::Dram].add(kSmClock.cycles(clock().time_of(bus_busy_.read(account))));
}

}  // namespace gpusim
