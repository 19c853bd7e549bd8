#include "sm/warp_scheduler.hpp"

#include <stdexcept>

namespace gpusim {

/// The scheduler's warps, as a policy sees them.
class WarpScheduler::View final : public policy::Warps {
 public:
  explicit View(const WarpScheduler& scheduler) : scheduler_(scheduler) {}

  std::uint64_t running() const override { return scheduler_.pipes_.all_waiting(); }

  unsigned oldest(std::uint64_t among) const override { return scheduler_.oldest_of(among); }

  Next next(unsigned warp) const override {
    // The code of a warp that is not waiting may have gone with its kernel.
    if (warp >= kMaxWarps || (running() & bit(warp)) == 0) {
      return {};
    }
    const Decoded& decoded = *scheduler_.warps_[warp].instruction;
    const bool through_l1 = decoded.route == Route::Memory;
    return {decoded.pc, through_l1 ? std::optional(decoded.request) : std::nullopt};
  }

 private:
  const WarpScheduler& scheduler_;
};

WarpScheduler::WarpScheduler(std::unique_ptr<policy::WarpScheduler> policy, const Wiring& wiring)
    : own_bit_(static_cast<std::uint16_t>(bit(wiring.index))),
      wake_ups_(&wiring.wake_ups),
      policy_(std::move(policy)),
      warps_(wiring.warps) {}

unsigned WarpScheduler::ask_policy(std::uint64_t eligible) {
  const unsigned warp = policy_->pick(eligible, View(*this));
  if (warp >= kMaxWarps || (eligible & bit(warp)) == 0) {
    throw std::logic_error("the warp scheduler's policy chose a warp that is not ready");
  }
  return warp;
}

void WarpScheduler::admit(unsigned warp) {
  for (const unsigned other : SetBits(admitted_)) {
    warps_[other].older_warps &= ~bit(warp);
  }
  warps_[warp].older_warps = admitted_ & ~bit(warp);
  admitted_ |= bit(warp);
}

}  // namespace gpusim
