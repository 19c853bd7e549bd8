#include "dram/dram_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {

DramScheduler::DramScheduler(const GpuConfig& gpu, GpuPart& channel, std::uint32_t index,
                             DramTiming& timing)
    : gpu_(gpu),
      channel_(channel),
      index_(index),
      row_hit_limit_(gpu.dram.row_hit_limit),
      timing_(timing),
      banks_(gpu.dram.banks) {
  reset();
}

void DramScheduler::reset() {
  direction_ = Direction::Read;
  to_activate_.earliest = kNever;
  to_access_.earliest = kNever;
  choose_policies();
}

void DramScheduler::enqueue(const DramRequest& request, unsigned bank, std::uint64_t row) {
  const Direction direction = direction_of(request);
  requests_.append(banks_[bank].queues[direction], {request, row, arrivals_++});
  ++queued_[direction];
  if (direction == direction_) {
    update_bank(bank);
  }
}

void DramScheduler::switch_direction() {
  direction_ = opposite(direction_);
  for (unsigned bank = 0; bank < banks_.size(); ++bank) {
    update_bank(bank);
  }
  to_access_.earliest = 0;
  if (!policy_) {
    const auto arrival = [this](unsigned bank) { return oldest_in(bank).arrival; };
    std::ranges::sort(to_activate_.banks, {}, arrival);
    std::ranges::sort(to_access_.banks, {}, arrival);
  }
}

/// A row hit overtakes older requests until the open row has served dram.row_hit_limit accesses.
DramScheduler::Command DramScheduler::fr_fcfs_command(unsigned bank) const {
  const PoolList& queue = banks_[bank].queues[direction_];
  for (auto id = requests_.first(queue); id != kNoPoolItem; id = requests_.next(queue, id)) {
    if (requests_[id].row == timing_.open_row(bank)) {
      return Command::Column;
    }
    if (banks_[bank].row_accesses >= row_hit_limit_) {
      break;
    }
  }
  return queue.empty() ? Command::None : Command::Activate;
}

/// Moves a bank to the list for the command that it now needs.
void DramScheduler::update_bank(unsigned bank) {
  if (policy_) [[unlikely]] {
    update_bank_by_policy(bank);
    return;
  }
  const Command next = fr_fcfs_command(bank);
  const Command previous = std::exchange(banks_[bank].next, next);
  if (next == previous) {
    return;
  }
  if (previous != Command::None) {
    BankList& left = list_for(previous);
    left.banks.erase(std::ranges::find(left.banks, bank));
    left.earliest = left.banks.empty() ? kNever : left.earliest;
  }
  if (next != Command::None) {
    BankList& joined = list_for(next);
    joined.banks.push_back(static_cast<std::uint8_t>(bank));
    joined.earliest = std::min(joined.earliest, next == Command::Activate
                                                    ? timing_.earliest_open(bank)
                                                    : timing_.earliest_transfer(bank, direction_));
  }
}

std::optional<DramScheduler::Served> DramScheduler::issue_column_command(Cycle now) {
  if (std::max(timing_.earliest_transfer(direction_), to_access_.earliest) > now) {
    return std::nullopt;
  }
  Cycle earliest = kNever;
  for (const unsigned bank : to_access_.banks) {
    earliest = std::min(earliest, timing_.earliest_transfer(bank, direction_));
    if (earliest <= now) {
      return serve(bank, now);
    }
  }
  to_access_.earliest = earliest;
  return std::nullopt;
}

/// Serves the bank's oldest row hit, or the request that a policy chose.
DramScheduler::Served DramScheduler::serve(unsigned bank, Cycle now) {
  PoolList& queue = banks_[bank].queues[direction_];
  auto previous = kNoPoolItem;
  auto id = requests_.first(queue);
  while (policy_ ? id != chosen_[bank].id : requests_[id].row != timing_.open_row(bank)) {
    previous = std::exchange(id, requests_.next(queue, id));
  }
  const Queued queued = requests_[id];
  requests_.erase_after(queue, previous);
  --queued_[direction_];

  const Cycle data_end =
      timing_.transfer(bank, direction_, count_sectors(queued.request.sectors), now);
  const bool row_hit = banks_[bank].row_accesses++ > 0;
  if (has_policies()) [[unlikely]] {
    tell_policies(queued, bank);
  }
  update_bank(bank);
  return {queued.request, data_end, row_hit};
}

void DramScheduler::activate_rows(Cycle now) {
  if (to_activate_.earliest > now) {
    return;
  }
  Cycle earliest = kNever;
  for (std::size_t place = 0; place < to_activate_.banks.size();) {
    if (timing_.earliest_open() > now) {
      return;
    }
    const unsigned bank = to_activate_.banks[place];
    if (timing_.earliest_open(bank) > now) {
      earliest = std::min(earliest, timing_.earliest_open(bank));
      ++place;
      continue;
    }
    const Queued& wanted = policy_ ? requests_[chosen_[bank].id] : oldest_in(bank);
    timing_.open(bank, wanted.row, now);
    banks_[bank].row_accesses = 0;
    ++channel_.account(wanted.request.launch).machine[MachineCount::DramActivations];
    update_bank(bank);
  }
  to_activate_.earliest = earliest;
}

/// An idle channel sleeps through its refreshes, and catches up when the next request arrives.
Cycle DramScheduler::next_command() const {
  if (queued_[direction_] == 0) {
    return kNever;
  }
  const Cycle activate = std::max(timing_.earliest_open(), to_activate_.earliest);
  const Cycle column = std::max(timing_.earliest_transfer(direction_), to_access_.earliest);
  return std::min({activate, column, timing_.next_refresh()});
}

void DramScheduler::list_working_set(WorkingSet& memory) const {
  memory.add(to_activate_.banks);
  memory.add(to_access_.banks);
  memory.add(banks_);
  requests_.list_working_set(memory);
}

}  // namespace gpusim
