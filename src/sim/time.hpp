#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpusim {

/// The one time base of all clocks, in ticks since the kernel began.
using Time = std::int64_t;
/// Cycles of one part's own clock since the kernel began.
using Cycle = std::int64_t;

/// Fine enough to give every other clock's period to a few parts in ten thousand.
constexpr Time kTicksPerSmCycle = 1024;

/// Later than anything, as a time or a cycle, with room to add a latency to it.
constexpr std::int64_t kNever = std::int64_t{1} << 62;

/// A number of SM cycles, which may be fractional.
inline Time sm_ticks(double cycles) {
  return std::llround(cycles * kTicksPerSmCycle);
}

inline double sm_cycles(Time time) {
  return static_cast<double>(time) / kTicksPerSmCycle;
}

/// The SM cycle in which a time falls. The time must not be negative.
constexpr Cycle sm_cycle_of(Time time) {
  return static_cast<Cycle>(static_cast<std::uint64_t>(time) / kTicksPerSmCycle);
}

class Clock {
 public:
  /// The SMs' clock.
  Clock() = default;
  Clock(double hertz, double sm_hertz) : period_(std::max<Time>(1, sm_ticks(sm_hertz / hertz))) {}

  Time period() const { return period_; }
  Time time_of(Cycle cycle) const { return cycle >= kNever ? kNever : cycle * period_; }
  /// The first cycle that starts at or after `time`.
  Cycle cycle_at(Time time) const {
    if (period_ == kTicksPerSmCycle) {
      return (time + kTicksPerSmCycle - 1) / kTicksPerSmCycle;
    }
    return (time + period_ - 1) / period_;
  }
  /// A number of this clock's cycles, which may be fractional.
  Time ticks(double cycles) const { return std::llround(cycles * static_cast<double>(period_)); }

 private:
  Time period_ = kTicksPerSmCycle;
};

}  // namespace gpusim
