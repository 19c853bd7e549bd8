#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/bits.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// A wheel has a slot for each of the next so many cycles.
constexpr Cycle kWheelSlots = 64;

constexpr unsigned wheel_slot(Cycle cycle) {
  return static_cast<unsigned>(cycle & (kWheelSlots - 1));
}

/// What is due beyond a wheel's reach is looked at sooner, and goes round again.
constexpr Cycle within_reach(Cycle due, Cycle now) {
  return std::min(due, now + kWheelSlots - 1);
}

/// In which of the coming cycles each scheduler of an SM may have something to do.
class Alarms {
 public:
  /// A bit for each scheduler.
  using Schedulers = std::uint16_t;

  bool rings(Cycle now) const { return (filled_ & bit(wheel_slot(now))) != 0; }

  /// kNever if none is set. Those for `now` must have been taken.
  Cycle first_after(Cycle now) const {
    const std::uint64_t ahead = std::rotr(filled_, static_cast<int>(wheel_slot(now)));
    return ahead == 0 ? kNever : now + lowest_bit(ahead);
  }

  /// `cycle` must be within reach, and after the present.
  void set(Schedulers schedulers, Cycle cycle) {
    wheel_[wheel_slot(cycle)] |= schedulers;
    filled_ |= bit(wheel_slot(cycle));
  }

  /// Those that are due now. No earlier alarm may have been missed.
  Schedulers take(Cycle now) {
    filled_ &= ~bit(wheel_slot(now));
    return std::exchange(wheel_[wheel_slot(now)], 0);
  }

 private:
  std::uint64_t filled_ = 0;
  std::array<Schedulers, kWheelSlots> wheel_{};
};

}  // namespace gpusim
