// A channel whose config chooses a scheduler or a page policy, or makes DRAM perfect. With the
// built-in policies none of this runs.
#include <algorithm>

#include "dram/dram_channel.hpp"
#include "interconnect/request_view.hpp"
#include "policy/catalogue.hpp"

namespace gpusim {

void DramChannel::choose_policies() {
  const policy::Site site{index_, counters().policies.values};
  scheduler_ = policy::make<policy::DramScheduler>(policy::Role::DramScheduler, choices_, site);
  page_policy_ = policy::make<policy::Page>(policy::Role::DramPage, choices_, site);
  chosen_.resize(scheduler_ ? banks_.size() : 0);
}

Cycle DramChannel::answer_at_once(Cycle now) {
  while (inbox_.has_arrived(now)) {
    const DramRequest request = inbox_.take();
    reply(request, now);
    count_access(request, true);
  }
  return inbox_.first_arrival();
}

/// Both lists of banks are kept in the order of the requests chosen in them.
void DramChannel::review_by_policy(unsigned bank) {
  Want& want = banks_[bank].want;
  if (want != Want::Nothing) {
    std::erase(lineup_for(want).banks, bank);
  }
  const Choice choice = choose_in(bank);
  chosen_[bank] = choice;
  if (choice.id == kNoPoolItem) {
    want = Want::Nothing;
    return;
  }
  want = waiting_[choice.id].row == timing_.open_row(bank) ? Want::Transfer : Want::Row;
  lineup_for(want).bound = 0;
  std::vector<std::uint8_t>& list = lineup_for(want).banks;
  const auto is_later = [&](unsigned other) { return choice.precedes(chosen_[other]); };
  list.insert(std::ranges::find_if(list, is_later), static_cast<std::uint8_t>(bank));
}

DramChannel::Choice DramChannel::choose_in(unsigned bank) const {
  // Or else a policy could open one row after another, and never serve any.
  const bool hits_only = banks_[bank].served == 0 && has_row_hit(bank, direction_);
  const PoolList& queue = banks_[bank].queues[direction_];
  Choice best;
  for (auto id = waiting_.first(queue); id != kNoPoolItem; id = waiting_.next(queue, id)) {
    const policy::DramAccess access = access_of(waiting_[id], bank);
    if (hits_only && !access.row_hit) {
      continue;
    }
    const Choice choice{id, scheduler_->priority(access), waiting_[id].age};
    if (best.id == kNoPoolItem || choice.precedes(best)) {
      best = choice;
    }
  }
  return best;
}

policy::DramAccess DramChannel::access_of(const Waiting& waiting, unsigned bank) const {
  const std::uint64_t open_row = timing_.open_row(bank);
  return {.request = view_of(waiting.request, group()),
          .bank = bank,
          .row = waiting.row,
          .row_hit = waiting.row == open_row,
          .streak = open_row == DramTiming::kClosed ? 0 : banks_[bank].served};
}

bool DramChannel::has_row_hit(unsigned bank, Direction direction) const {
  const PoolList& queue = banks_[bank].queues[direction];
  for (auto id = waiting_.first(queue); id != kNoPoolItem; id = waiting_.next(queue, id)) {
    if (waiting_[id].row == timing_.open_row(bank)) {
      return true;
    }
  }
  return false;
}

void DramChannel::tell_policies(const Waiting& served, unsigned bank) {
  const policy::DramAccess access = access_of(served, bank);
  const bool wanted = has_row_hit(bank, Direction::Read) || has_row_hit(bank, Direction::Write);
  if (page_policy_ && page_policy_->closes_after(access, wanted)) {
    timing_.close(bank);
  }
  if (scheduler_ && scheduler_->served(access)) {
    for (unsigned other = 0; other < banks_.size(); ++other) {
      review(other);
    }
  }
}

}  // namespace gpusim
