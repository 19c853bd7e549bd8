#include "device/sampling/leap.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpusim {
namespace {

constexpr double kCyclesToRecover = 2000;
constexpr double kShortestLook = 4000;
constexpr double kLongestLook = 64'000;

// How much of the leap ran at the later rate, and how uncertain that is. Most of a change comes
// early.
constexpr double kLaterShare = 0.7;
constexpr double kDoubt = 0.35;
constexpr double kDoubtGivenWrites = 0.15;

}  // namespace

Leap::Leap(Figures rate_before, Figures estimate, double end_cycle)
    : rate_before_(std::move(rate_before)),
      estimate_(std::move(estimate)),
      revision_(estimate_.size()),
      deviation_(estimate_ * kDoubt),
      next_look_(end_cycle + kCyclesToRecover) {}

void Leap::look_at(const Figures& totals) {
  if (!totals_after_) {
    totals_after_ = totals;
    next_look_ = cycles_in(totals) + kShortestLook;
    return;
  }
  const Figures since = totals - *totals_after_;
  if (instructions_in(since) > 0) {
    revise(since / instructions_in(since));
  }
  next_look_ = cycles_in(since) < kLongestLook ? cycles_in(totals) + cycles_in(since) : kNever;
}

void Leap::settle(const Figures& rate_after) {
  if (!std::exchange(settled_, true)) {
    revise(rate_after);
    next_look_ = kNever;
  }
}

/// If write-backs set in during the leap, their amount tells how much of it ran at each rate.
void Leap::revise(const Figures& rate_after) {
  using enum MachineCount;
  constexpr double kMaterialShare = 0.1;
  const Figures change = (rate_after - rate_before_) * instructions_in(estimate_);
  const double more_writes = count_in(change, DramWriteBytes);
  const bool by_writes =
      std::abs(more_writes) >
      kMaterialShare * (count_in(estimate_, DramReadBytes) + count_in(estimate_, DramWriteBytes));
  const double writes_before = count_in(rate_before_, DramWriteBytes) * instructions_in(estimate_);
  const double later_share =
      by_writes ? std::clamp((count_in(estimate_, DramWriteBytes) - writes_before) / more_writes,
                             0.0, 1.0)
                : kLaterShare;
  revision_ = change * later_share;
  count_in(revision_, DramWriteBytes) = count_in(revision_, L2WriteBackBytes) = 0;
  deviation_ = change * (by_writes ? kDoubtGivenWrites : kDoubt);
}

}  // namespace gpusim
