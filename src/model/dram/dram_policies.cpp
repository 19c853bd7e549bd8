// How a DRAM scheduler follows the scheduling and page policies that a config chooses. None of this
// runs if both are the default.
#include <algorithm>

#include "dram/dram_scheduler.hpp"
#include "interconnect/request_view.hpp"
#include "policy/catalogue.hpp"

namespace gpusim {

void DramScheduler::choose_policies() {
  const policy::Site site{index_, channel_.policy_counts()};
  policy_ = policy::make<policy::DramScheduler>(policy::Role::DramScheduler, gpu_.policies, site);
  page_policy_ = policy::make<policy::Page>(policy::Role::DramPage, gpu_.policies, site);
  chosen_.resize(policy_ ? banks_.size() : 0);
}

/// Both lists of banks are kept in the order of the requests chosen in them.
void DramScheduler::update_bank_by_policy(unsigned bank) {
  Command& next = banks_[bank].next;
  if (next != Command::None) {
    std::erase(list_for(next).banks, bank);
  }
  const Choice choice = choose_in(bank);
  chosen_[bank] = choice;
  if (choice.id == kNoPoolItem) {
    next = Command::None;
    return;
  }
  next = requests_[choice.id].row == timing_.open_row(bank) ? Command::Column : Command::Activate;
  list_for(next).earliest = 0;
  std::vector<std::uint8_t>& list = list_for(next).banks;
  const auto is_later = [&](unsigned other) { return choice.precedes(chosen_[other]); };
  list.insert(std::ranges::find_if(list, is_later), static_cast<std::uint8_t>(bank));
}

DramScheduler::Choice DramScheduler::choose_in(unsigned bank) const {
  // A row that has just opened serves a request first. Otherwise a policy could open one row after
  // another, and never serve any.
  const bool hits_only = banks_[bank].row_accesses == 0 && has_row_hit(bank, direction_);
  const PoolList& queue = banks_[bank].queues[direction_];
  Choice best;
  for (auto id = requests_.first(queue); id != kNoPoolItem; id = requests_.next(queue, id)) {
    const policy::DramAccess access = access_of(requests_[id], bank);
    if (hits_only && !access.row_hit) {
      continue;
    }
    const Choice choice{id, policy_->priority(access), requests_[id].arrival};
    if (best.id == kNoPoolItem || choice.precedes(best)) {
      best = choice;
    }
  }
  return best;
}

policy::DramAccess DramScheduler::access_of(const Queued& queued, unsigned bank) const {
  const std::uint64_t open_row = timing_.open_row(bank);
  return {.request = view_of(queued.request, channel_.group()),
          .bank = bank,
          .row = queued.row,
          .row_hit = queued.row == open_row,
          .streak = open_row == DramTiming::kClosed ? 0 : banks_[bank].row_accesses};
}

bool DramScheduler::has_row_hit(unsigned bank, Direction direction) const {
  const PoolList& queue = banks_[bank].queues[direction];
  for (auto id = requests_.first(queue); id != kNoPoolItem; id = requests_.next(queue, id)) {
    if (requests_[id].row == timing_.open_row(bank)) {
      return true;
    }
  }
  return false;
}

void DramScheduler::tell_policies(const Queued& served, unsigned bank) {
  const policy::DramAccess access = access_of(served, bank);
  const bool wanted = has_row_hit(bank, Direction::Read) || has_row_hit(bank, Direction::Write);
  if (page_policy_ && page_policy_->closes_after(access, wanted)) {
    timing_.close(bank);
  }
  if (policy_ && policy_->served(access)) {
    for (unsigned other = 0; other < banks_.size(); ++other) {
      update_bank(other);
    }
  }
}

}  // namespace gpusim
