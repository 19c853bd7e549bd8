#pragma once

#include <cstdint>

#include "base/bits.hpp"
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

  /// Becomes `other` if that is later. What is in flight is later than all else.
  void take_later(Readiness other) {
    word_ = other.word_ > (word_ | kProducerMask) ? other.word_ : word_;
  }

  /// The same for the cycle alone: what is in flight stays so.
  void extend(Readiness result) {
    result.word_ |= word_ & kInFlight;
    take_later(result);
  }

 private:
  static constexpr unsigned kProducerBits = 20;
  static constexpr std::uint64_t kProducerMask = low_bits(kProducerBits);
  static constexpr std::uint64_t kInFlight = bit(63);
  static_assert(kMaxStaticInstructions <= bit(kProducerBits));

  std::uint64_t word_ = 0;
};

/// An SM's queues and miss entries together hold fewer loads than this counts.
using LoadCount = std::uint16_t;

/// A view of one warp's places for the registers and counters that its kernel tracks.
class Scoreboard {
 public:
  Scoreboard(Readiness* places, LoadCount* loads) : places_(places), loads_(loads) {}

  /// When all that an instruction needs will be ready.
  Readiness ready_for(const Decoded& decoded) const {
    Readiness latest;
    decoded.needs.for_each([&](Tracked need) { latest.take_later(places_[need]); });
    return latest;
  }

  void publish(Tracked place, Readiness ready) const { places_[place].extend(ready); }
  void publish_results(const Decoded& decoded, Readiness ready) const {
    decoded.results.for_each([&](Tracked result) { publish(result, ready); });
  }

  void start_load(const Decoded& decoded) const {
    decoded.results.for_each([this](Tracked result) {
      ++loads_[result];
      places_[result].set_in_flight(true);
    });
  }

  void finish_load(const Decoded& decoded, Readiness ready) const {
    decoded.results.for_each([&](Tracked result) {
      places_[result].set_in_flight(--loads_[result] != 0);
      publish(result, ready);
    });
  }

 private:
  Readiness* places_;
  LoadCount* loads_;  ///< How many are in flight to each place.
};

}  // namespace gpusim
