#include "dram/dram_channel.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {
namespace {

Direction direction_of(const DramRequest& request) {
  return request.kind == RequestKind::Read ? Direction::Read : Direction::Write;
}

Direction opposite(Direction direction) {
  return direction == Direction::Read ? Direction::Write : Direction::Read;
}

}  // namespace

DramChannel::DramChannel(Seat seat, const GpuConfig& gpu, const Crossbar& crossbar,
                         std::uint32_t index)
    : Part(seat, Clock(static_cast<double>(gpu.dram.clock), static_cast<double>(gpu.sm.clock))),
      config_(gpu.dram),
      choices_(gpu.policies),
      crossbar_(crossbar),
      index_(index),
      banks_(gpu.dram.banks),
      timing_(gpu.dram),
      inbox_(*this, gpu.l2.slices) {
  choose_policies();
}

void DramChannel::start_kernel() {
  direction_ = Direction::Read;
  served_in_batch_ = 0;
  timing_.reset();
  wanting_row_.bound = kNever;
  wanting_transfer_.bound = kNever;
  choose_policies();
}

Cycle DramChannel::run(Cycle first, Cycle end) {
  return step_natively(first, end, [this](Cycle now) { return step(now); });
}

Cycle DramChannel::step(Cycle now) {
  if (config_.perfect) [[unlikely]] {
    return answer_at_once(now);
  }
  if (timing_.next_refresh() <= now) {
    for (const unsigned bank : SetBits(timing_.refresh_until(now))) {
      review(bank);
    }
  }
  while (inbox_.has_arrived(now) && has_room_for_first()) {
    accept(inbox_.take(), now);
  }
  turn_around_if_due();
  transfer_if_ready(now);
  turn_around_if_due();
  open_rows(now);

  const bool blocked = inbox_.has_arrived(now) && !has_room_for_first();
  return std::min(blocked ? kNever : inbox_.first_arrival(), next_command());
}

bool DramChannel::has_room_for_first() const {
  const Direction direction = direction_of(inbox_.front());
  return queued_[direction] <
         (direction == Direction::Read ? config_.read_queue : config_.write_queue);
}

void DramChannel::accept(const DramRequest& request, Cycle now) {
  const AddressMap& map = crossbar_.map();
  const auto [bank, row] = map.row(map.channel(map.home(request.line)));
  const Direction direction = direction_of(request);
  waiting_.append(banks_[bank].queues[direction], {request, row, accepted_++});
  ++queued_[direction];
  if (direction == Direction::Write) {
    // The slice needs only its credit back.
    reply(request, now);
  }
  if (direction == direction_) {
    review(bank);
  }
}

/// Writes wait until a batch of them has gathered, unless there is nothing to read.
void DramChannel::turn_around_if_due() {
  const Direction other = opposite(direction_);
  const std::uint32_t enough =
      other == Direction::Write ? std::min(config_.batch, config_.write_queue) : 1;
  const bool batch_done = served_in_batch_ >= config_.batch && queued_[other] >= enough;
  if (queued_[other] == 0 || (queued_[direction_] > 0 && !batch_done)) {
    return;
  }
  turn_around();
}

void DramChannel::turn_around() {
  direction_ = opposite(direction_);
  served_in_batch_ = 0;
  ++counters().machine[MachineCount::DramTurnarounds];
  for (unsigned bank = 0; bank < banks_.size(); ++bank) {
    review(bank);
  }
  wanting_transfer_.bound = 0;
  if (scheduler_) {
    return;
  }
  const auto age = [this](unsigned bank) { return oldest_in(bank).age; };
  std::ranges::sort(wanting_row_.banks, {}, age);
  std::ranges::sort(wanting_transfer_.banks, {}, age);
}

/// Requests for the open row may overtake an older one, but only so many of them.
DramChannel::Want DramChannel::want_of(unsigned bank) const {
  const PoolList& queue = banks_[bank].queues[direction_];
  for (auto id = waiting_.first(queue); id != kNoPoolItem; id = waiting_.next(queue, id)) {
    if (waiting_[id].row == timing_.open_row(bank)) {
      return Want::Transfer;
    }
    if (banks_[bank].served >= config_.row_hit_limit) {
      break;
    }
  }
  return queue.empty() ? Want::Nothing : Want::Row;
}

/// Puts a bank in the list that it belongs in.
void DramChannel::review(unsigned bank) {
  if (scheduler_) [[unlikely]] {
    review_by_policy(bank);
    return;
  }
  const Want want = want_of(bank);
  const Want previous = std::exchange(banks_[bank].want, want);
  if (want == previous) {
    return;
  }
  if (previous != Want::Nothing) {
    Lineup& left = lineup_for(previous);
    left.banks.erase(std::ranges::find(left.banks, bank));
    left.bound = left.banks.empty() ? kNever : left.bound;
  }
  if (want != Want::Nothing) {
    Lineup& joined = lineup_for(want);
    joined.banks.push_back(static_cast<std::uint8_t>(bank));
    joined.bound =
        std::min(joined.bound, want == Want::Row ? timing_.bank_opens(bank)
                                                 : timing_.bank_transfers(bank, direction_));
  }
}

void DramChannel::transfer_if_ready(Cycle now) {
  if (std::max(timing_.earliest_transfer(direction_), wanting_transfer_.bound) > now) {
    return;
  }
  Cycle first = kNever;
  for (const unsigned bank : wanting_transfer_.banks) {
    first = std::min(first, timing_.bank_transfers(bank, direction_));
    if (first <= now) {
      transfer(bank, now);
      return;
    }
  }
  wanting_transfer_.bound = first;
}

void DramChannel::transfer(unsigned bank, Cycle now) {
  PoolList& queue = banks_[bank].queues[direction_];
  auto previous = kNoPoolItem;
  auto id = waiting_.first(queue);
  while (scheduler_ ? id != chosen_[bank].id : waiting_[id].row != timing_.open_row(bank)) {
    previous = std::exchange(id, waiting_.next(queue, id));
  }
  const Waiting served = waiting_[id];
  const DramRequest& request = served.request;
  waiting_.erase_after(queue, previous);
  --queued_[direction_];
  ++served_in_batch_;

  const unsigned sectors = count_sectors(request.sectors);
  const Cycle arrived = timing_.transfer(bank, direction_, sectors, now);
  if (direction_ == Direction::Read) {
    reply(request, arrived);
  }
  count_access(request, banks_[bank].served++ > 0);
  if (scheduler_ || page_policy_) [[unlikely]] {
    tell_policies(served, bank);
  }
  review(bank);
}

void DramChannel::reply(const DramRequest& request, Cycle departure) {
  crossbar_.reply_from_dram(group(), index_, request.sender, clock().time_of(departure),
                            {request.ticket, request.kind, request.sectors});
}

void DramChannel::count_access(const DramRequest& request, bool row_hit) {
  const bool reading = request.kind == RequestKind::Read;
  const std::uint64_t bytes = bytes_of(request.sectors);
  Counts<MachineCount>& machine = counters().machine;
  machine[reading ? MachineCount::DramReadBytes : MachineCount::DramWriteBytes] += bytes;
  ++machine[MachineCount::DramAccesses];
  machine[MachineCount::DramRowHits] += row_hit ? 1 : 0;
  group().count_for_allocation(
      request.line, reading ? AllocationCount::DramReadBytes : AllocationCount::DramWriteBytes,
      bytes);
}

void DramChannel::open_rows(Cycle now) {
  if (wanting_row_.bound > now) {
    return;
  }
  Cycle first = kNever;
  for (std::size_t place = 0; place < wanting_row_.banks.size();) {
    if (timing_.earliest_open() > now) {
      return;
    }
    const unsigned bank = wanting_row_.banks[place];
    if (timing_.bank_opens(bank) > now) {
      first = std::min(first, timing_.bank_opens(bank));
      ++place;
      continue;
    }
    timing_.open(bank, (scheduler_ ? waiting_[chosen_[bank].id] : oldest_in(bank)).row, now);
    banks_[bank].served = 0;
    ++counters().machine[MachineCount::DramActivations];
    review(bank);
  }
  wanting_row_.bound = first;
}

/// An idle channel sleeps through its refreshes, and catches up when the next request comes.
Cycle DramChannel::next_command() const {
  if (queued_[direction_] == 0) {
    return kNever;
  }
  const Cycle row = std::max(timing_.earliest_open(), wanting_row_.bound);
  const Cycle data = std::max(timing_.earliest_transfer(direction_), wanting_transfer_.bound);
  return std::min({row, data, timing_.next_refresh()});
}

void DramChannel::list_memory(HotMemory& memory) const {
  memory.add(this, sizeof *this);
  memory.add(wanting_row_.banks);
  memory.add(wanting_transfer_.banks);
  memory.add(banks_);
  timing_.list_memory(memory);
  inbox_.list_memory(memory);
  waiting_.list_memory(memory);
}

void DramChannel::add_usage(ResourceUsage& usage) const {
  usage[Resource::Dram].add(sm_cycles(clock().time_of(timing_.busy())));
}

}  // namespace gpusim
