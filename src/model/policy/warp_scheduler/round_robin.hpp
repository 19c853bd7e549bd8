#pragma once

#include "base/bits.hpp"
#include "policy/warp_scheduler.hpp"

namespace gpusim::policy {

/// The first of `warps` after `last`, going round.
constexpr unsigned next_in_turn(std::uint64_t warps, unsigned last) {
  const std::uint64_t later = warps & ~low_bits(last + 1);
  return lowest_bit(later != 0 ? later : warps);
}

class RoundRobin final : public WarpScheduler {
 public:
  static constexpr std::string_view kSummary = "Loose round robin (LRR): each ready warp in turn";

  unsigned pick(std::uint64_t ready, const Warps& /*warps*/) override {
    last_ = next_in_turn(ready, last_);
    return last_;
  }

 private:
  unsigned last_ = 0;
};

}  // namespace gpusim::policy
