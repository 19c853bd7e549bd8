#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpusim {

/// The time base of all clocks, in ticks since WindowLoop::run() began.
using Time = std::int64_t;
/// Cycles of one part's own clock since WindowLoop::run() began.
using Cycle = std::int64_t;

/// The period of the reference clock. It is fine enough to give every other clock's period to a
/// few parts in ten thousand.
constexpr Time kTicksPerCycle = 1024;

/// Later than anything, as a time or a cycle, with room to add a latency to it.
constexpr std::int64_t kNever = std::int64_t{1} << 62;

class Clock {
 public:
  /// The reference clock.
  constexpr Clock() = default;
  Clock(double hertz, double reference_hertz)
      : period_(std::max<Time>(1, Clock().ticks(reference_hertz / hertz))) {}

  Time time_of(Cycle cycle) const { return cycle >= kNever ? kNever : cycle * period_; }
  /// The cycle in which a time falls. The time must not be negative.
  constexpr Cycle cycle_of(Time time) const {
    return static_cast<Cycle>(static_cast<std::uint64_t>(time) /
                              static_cast<std::uint64_t>(period_));
  }
  /// The first cycle that starts at or after `time`.
  Cycle cycle_at(Time time) const {
    // Most parts run on the reference clock, whose period needs no division.
    if (period_ == kTicksPerCycle) {
      return (time + kTicksPerCycle - 1) / kTicksPerCycle;
    }
    return (time + period_ - 1) / period_;
  }

  // Conversions of a duration, which may be a fractional number of cycles.
  Time ticks(double cycles) const { return std::llround(cycles * static_cast<double>(period_)); }
  double cycles(Time ticks) const {
    return static_cast<double>(ticks) / static_cast<double>(period_);
  }

 private:
  Time period_ = kTicksPerCycle;
};

}  // namespace gpusim
