#include "sm/scheduler.hpp"

#include <stdexcept>

namespace gpusim {

/// Works out only what the policy asks for.
class Scheduler::View final : public policy::Warps {
 public:
  explicit View(const Scheduler& scheduler) : scheduler_(scheduler) {}

  std::uint64_t running() const override {
    std::uint64_t warps = 0;
    for (const std::uint64_t wanting : scheduler_.wanting_.values) {
      warps |= wanting;
    }
    return warps;
  }

  unsigned oldest(std::uint64_t among) const override { return scheduler_.oldest_of(among); }

  Next next(unsigned warp) const override {
    const Decoded& decoded = scheduler_.code_[scheduler_.offers_.at(warp).instruction];
    const bool through_l1 = decoded.route == Route::Memory;
    return {decoded.source->pc, through_l1 ? std::optional(decoded.request) : std::nullopt};
  }

 private:
  const Scheduler& scheduler_;
};

Scheduler::Scheduler(std::unique_ptr<policy::WarpScheduler> policy, const Wiring& wiring)
    : alarm_(static_cast<Alarms::Schedulers>(bit(wiring.index))),
      alarms_(&wiring.alarms),
      policy_(std::move(policy)),
      offers_(wiring.warps),
      code_(wiring.code) {}

unsigned Scheduler::ask_policy(std::uint64_t candidates) {
  const unsigned warp = policy_->pick(candidates, View(*this));
  if (warp >= kMaxWarps || (candidates & bit(warp)) == 0) {
    throw std::logic_error("the warp scheduler's policy chose a warp that is not ready");
  }
  return warp;
}

void Scheduler::admit(unsigned warp) {
  for (const unsigned other : SetBits(admitted_)) {
    offers_[other].older &= ~bit(warp);
  }
  offers_[warp].older = admitted_ & ~bit(warp);
  admitted_ |= bit(warp);
}

}  // namespace gpusim
