#include "sm/sm_clock.hpp"

#include <cmath>
#include <utility>

namespace gpusim {
namespace {

constexpr Cycle kReviewInterval = 2048;

}  // namespace

void SmClock::review(Cycle now) {
  const TensorClockConfig& config = sm_->tensor_clock;
  // After a pause the interval is longer, and the mean has fallen accordingly.
  const auto elapsed = static_cast<double>(std::max(now - own_origin_, kReviewInterval));
  const double load = std::exchange(work_, 0) / (elapsed * sm_->schedulers);
  mean_load_ += (load - mean_load_) * elapsed / (elapsed + config.settling);
  const bool is_slowed = now - last_work_ <= config.hold;
  const double drop = config.drop + config.load_drop * std::min(mean_load_, 1.0);

  origin_ = reference(now);
  own_origin_ = now;
  rate_ = is_slowed ? std::llround((1 - drop) * kFullRate) : kFullRate;
  next_review_ = is_slowed ? now + kReviewInterval : kNever;
}

}  // namespace gpusim
