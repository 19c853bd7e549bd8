#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/bits.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// Which members of a small set are due in each of the next 64 cycles. A member is a bit of `Mask`,
/// so neither setting a time nor finding the next one depends on how many are waiting.
template <typename Mask>
class TimingWheel {
 public:
  static constexpr Cycle kSlots = 64;

  /// The latest cycle up to `due` that the wheel can hold. What is due later must be set for this
  /// cycle, and set again then.
  static constexpr Cycle within_reach(Cycle due, Cycle now) {
    return std::min(due, now + kSlots - 1);
  }

  /// `cycle` must be within reach, and after the present.
  void set(Mask members, Cycle cycle) {
    slots_[slot_of(cycle)] |= members;
    filled_ |= bit(slot_of(cycle));
  }

  bool any_due(Cycle now) const { return (filled_ & bit(slot_of(now))) != 0; }

  /// Removes the members that are due now. Those of every earlier cycle must have been taken.
  Mask take(Cycle now) {
    filled_ &= ~bit(slot_of(now));
    return std::exchange(slots_[slot_of(now)], 0);
  }

  /// kNever if the wheel is empty. The members due at `now` must have been taken.
  Cycle first_after(Cycle now) const {
    const std::uint64_t ahead = std::rotr(filled_, static_cast<int>(slot_of(now)));
    return ahead == 0 ? kNever : now + lowest_bit(ahead);
  }

 private:
  static constexpr unsigned slot_of(Cycle cycle) {
    return static_cast<unsigned>(cycle & (kSlots - 1));
  }

  std::uint64_t filled_ = 0;
  std::array<Mask, kSlots> slots_{};
};

}  // namespace gpusim
