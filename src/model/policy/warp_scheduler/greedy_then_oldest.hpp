#pragma once

#include "base/bits.hpp"
#include "policy/warp_scheduler.hpp"

namespace gpusim::policy {

class GreedyThenOldest final : public WarpScheduler {
 public:
  static constexpr std::string_view kSummary =
      "Greedy then oldest (GTO): the same warp while it can issue, else the oldest";

  unsigned pick(std::uint64_t ready, const Warps& warps) override {
    const std::uint64_t others = ready & ~bit(last_);
    if (others != 0 && (others == ready || warps.yielded())) {
      last_ = warps.oldest(others);
    }
    return last_;
  }

 private:
  unsigned last_ = 0;
};

}  // namespace gpusim::policy
