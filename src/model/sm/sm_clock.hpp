#pragma once

#include <algorithm>
#include <cstdint>

#include "config/gpu_config.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// An SM's own clock. It runs at sm.clock, which is the reference clock, until a kernel that
/// uses the tensor cores starts. It then drops at once, and further as their load grows, while the
/// L2 and DRAM keep their speed. It does so by skipping reference cycles.
///
/// Everything within an SM counts in its own cycles, and converts what it sends and receives.
class SmClock {
 public:
  explicit SmClock(const SmConfig& sm) : sm_(&sm) {}

  /// The first of its own cycles that does not come before this reference cycle.
  Cycle own(Cycle reference) const {
    if (reference >= kNever || rate_ == kFullRate) {
      return reference >= kNever ? kNever : reference - origin_ + own_origin_;
    }
    return own_origin_ + (((reference - origin_ - 1) * rate_) >> kRateBits) + 1;
  }
  /// Whether none of its own cycles happens in this reference cycle.
  bool skips(Cycle reference) const {
    return rate_ != kFullRate && own(reference + 1) == own(reference);
  }
  /// The reference cycle in which one of its own happens.
  Cycle reference(Cycle own) const {
    if (own >= kNever || rate_ == kFullRate) {
      return own >= kNever ? kNever : own - own_origin_ + origin_;
    }
    return origin_ + ((own - own_origin_) * kFullRate + rate_ - 1) / rate_;
  }
  /// The same for a time in ticks of its own cycles.
  Time time_of(Time own) const {
    return reference(own / kTicksPerCycle) * kTicksPerCycle + own % kTicksPerCycle;
  }

  /// One tensor core has been given so many cycles of work, by a kernel that has blocks for this
  /// share of the SMs.
  void load(std::uint32_t cycles, double share_of_sms, Cycle now) {
    work_ += cycles * share_of_sms;
    last_work_ = now;
    next_review_ = next_review_ == kNever ? now + 1 : next_review_;
  }
  /// Takes this for the mean load up to a reference cycle, as a sampled run has skipped work.
  void assume(double mean_load, Cycle reference_now) {
    if (next_review_ == kNever) {
      own_origin_ = own(reference_now);
      origin_ = reference_now;
    }
    mean_load_ = mean_load;
  }
  Cycle next_review() const { return next_review_; }
  /// Chooses the rate from this cycle on.
  void review(Cycle now);

 private:
  static constexpr unsigned kRateBits = 10;
  static constexpr Cycle kFullRate = Cycle{1} << kRateBits;

  Cycle rate_ = kFullRate;
  // One moment on both clocks, that of the last review.
  Cycle origin_ = 0;
  Cycle own_origin_ = 0;
  Cycle next_review_ = kNever;
  Cycle last_work_ = 0;
  double work_ = 0;  ///< Since the last review.
  double mean_load_ = 0;
  const SmConfig* sm_;
};

}  // namespace gpusim
