#include "sm/mbarriers.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {

Mbarriers::Mbarrier& Mbarriers::at(std::uint32_t offset) {
  const auto found = std::ranges::lower_bound(mbarriers_, offset, {}, &Mbarrier::offset);
  return found != mbarriers_.end() && found->offset == offset
             ? *found
             : *mbarriers_.insert(found, {.offset = offset});
}

std::vector<AccessOrigin> Mbarriers::apply(Mbarrier& mbarrier, const MbarrierAction& action,
                                           Cycle when) {
  using enum MbarrierAction::Kind;
  if (action.kind == Init || action.kind == Invalidate) {
    mbarrier = {.offset = mbarrier.offset,
                .initialised = action.kind == Init,
                .expected_arrivals = action.count,
                .pending_arrivals = action.count,
                .last_action = when,
                .phase_start = when,
                .waiters = std::move(mbarrier.waiters)};
    return {};
  }
  mbarrier.pending_bytes += action.bytes;
  mbarrier.pending_arrivals -= action.count;
  mbarrier.expected_arrivals -= action.kind == ArriveAndDrop ? action.count : 0;
  mbarrier.last_action = std::max(mbarrier.last_action, when);
  if (!mbarrier.initialised || mbarrier.pending_arrivals > 0 || mbarrier.pending_bytes != 0) {
    return {};
  }
  ++mbarrier.phase;
  mbarrier.phase_start = mbarrier.last_action;
  mbarrier.pending_arrivals += mbarrier.expected_arrivals;
  return std::exchange(mbarrier.waiters, {});
}

}  // namespace gpusim
