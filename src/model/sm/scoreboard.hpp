#pragma once

#include <cstdint>

#include "base/bits.hpp"
#include "base/choose.hpp"
#include "isa/checks.hpp"
#include "sim/time.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

/// When a register or a dependence counter will be ready, and which instruction makes it so. It is
/// one word, as an SM has thousands of them.
class Readiness {
 public:
  Readiness() = default;
  Readiness(Cycle cycle, std::uint32_t producer)
      : word_((static_cast<std::uint64_t>(cycle) << kProducerBits) | producer) {}

  /// Whether it waits for a load, whose time is not known yet.
  bool in_flight() const { return word_ >= kInFlight; }
  void set_in_flight(bool in_flight) { word_ = (word_ & ~kInFlight) | (in_flight ? kInFlight : 0); }

  /// It must not be in flight.
  Cycle cycle() const { return static_cast<Cycle>(word_ >> kProducerBits); }
  std::uint32_t producer() const { return word_ & kProducerMask; }

  /// Becomes `other` if that is later. A load in flight counts as later than any cycle.
  void take_later(Readiness other) { word_ = choose(is_before(other), other.word_, word_); }

  /// The same for the cycle alone: an entry that waits for a load still does.
  void extend(Readiness result) {
    result.word_ |= word_ & kInFlight;
    word_ = is_before(result) ? result.word_ : word_;
  }

 private:
  static constexpr unsigned kProducerBits = 20;
  static constexpr std::uint64_t kProducerMask = low_bits(kProducerBits);
  static constexpr std::uint64_t kInFlight = bit(63);
  static_assert(kMaxStaticInstructions <= bit(kProducerBits));

  bool is_before(Readiness other) const { return other.word_ > (word_ | kProducerMask); }

  std::uint64_t word_ = 0;
};

/// Wide enough for all the loads that an SM's queues and MSHRs can hold.
using LoadCount = std::uint16_t;

/// One warp's scoreboard, as a view of its SM's arrays. It has an entry for each dependence counter
/// and for each register that the kernel writes.
class Scoreboard {
 public:
  Scoreboard(Readiness* entries, LoadCount* loads) : entries_(entries), loads_(loads) {}

  /// When all of an instruction's dependences will be ready.
  Readiness ready_for(const Decoded& decoded) const {
    Readiness latest;
    decoded.needs.for_each([&](ScoreboardIndex need) { latest.take_later(entries_[need]); });
    return latest;
  }

  void publish(ScoreboardIndex entry, Readiness ready) const { entries_[entry].extend(ready); }
  void publish_results(const Decoded& decoded, Readiness ready) const {
    decoded.results.for_each([&](ScoreboardIndex result) { publish(result, ready); });
  }

  void start_load(const Decoded& decoded) const {
    decoded.results.for_each([this](ScoreboardIndex result) {
      ++loads_[result];
      entries_[result].set_in_flight(true);
    });
  }

  void finish_load(const Decoded& decoded, Readiness ready) const {
    decoded.results.for_each([&](ScoreboardIndex result) {
      entries_[result].set_in_flight(--loads_[result] != 0);
      publish(result, ready);
    });
  }

 private:
  Readiness* entries_;
  LoadCount* loads_;  ///< How many are in flight to each entry.
};

}  // namespace gpusim
