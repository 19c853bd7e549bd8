#pragma once

#include <algorithm>
#include <vector>

#include "base/host_prefetcher.hpp"
#include "config/gpu_config.hpp"
#include "interconnect/account.hpp"
#include "sim/port.hpp"
#include "sm/service.hpp"

namespace gpusim {

/// The data stage that shared memory, the L1 and shuffles share. It moves one wavefront a cycle.
///
/// A replay for a bank conflict cannot issue back to back, so a lone warp with conflicts reaches
/// only half of that rate, and its next access waits. Other warps can use the idle cycles.
///
/// The TMA, wgmma and other blocks of a cluster take the cycles that the SM's own warps leave.
class DataPath {
 public:
  static constexpr std::uint32_t kMeterCount = 2;

  DataPath(const GpuConfig& gpu, Meter meters)
      : conflict_latency_(gpu.load_store.conflict_latency),
        busy_(meters[0]),
        async_busy_(meters[1]),
        warp_free_(gpu.sm.max_warps) {}

  void reset() {
    port_ = {};
    all_traffic_ = {};
    std::ranges::fill(warp_free_, 0);
  }

  /// `conflicts` of the `cycles` are replays. The result is ready in the last of them.
  Service serve(Account& account, unsigned warp, unsigned cycles, unsigned conflicts, Cycle now) {
    busy_.add(account, cycles);
    all_traffic_.reserve(now * kTicksPerCycle, cycles * kTicksPerCycle);
    const Cycle start = std::max(port_.reserve(now, cycles), warp_free_[warp]);
    warp_free_[warp] = start + cycles + conflicts * conflict_latency_;
    return {start, warp_free_[warp] - 1};
  }

  /// Returns when the transfer has ended.
  Cycle serve_async(Account& account, Time duration, Cycle now) {
    async_busy_.add(account, duration);
    return duration == 0
               ? now
               : Clock().cycle_at(all_traffic_.reserve(now * kTicksPerCycle, duration) + duration);
  }

  /// When a warp's last access will have passed.
  Cycle free_for(unsigned warp) const { return warp_free_[warp]; }
  void list_working_set(WorkingSet& memory) const { memory.add(warp_free_); }
  Cycle busy(const Account& account) const {
    return busy_.read(account) + async_busy_.read(account) / kTicksPerCycle;
  }

 private:
  Cycle conflict_latency_;
  Meter busy_;
  Meter async_busy_;  ///< In ticks.
  Port port_;
  Port all_traffic_;  ///< In ticks.
  std::vector<Cycle> warp_free_;
};

}  // namespace gpusim
