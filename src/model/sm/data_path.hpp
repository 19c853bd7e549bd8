#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/host_prefetcher.hpp"
#include "config/gpu_config.hpp"
#include "interconnect/account.hpp"
#include "sim/port.hpp"
#include "sm/service.hpp"

namespace gpusim {

/// The data stage that shared memory, the L1 and shuffles share. It moves load_store.data_width
/// wavefronts a cycle: one, on every real GPU.
///
/// A replay for a bank conflict cannot issue back to back, so a lone warp with conflicts reaches
/// only half of that rate, and its next access waits. Other warps can use the idle cycles.
///
/// wgmma reads its operands through it first, and everything else has the cycles that are left.
class DataPath {
 public:
  DataPath(const GpuConfig& gpu, Meter busy)
      : conflict_latency_(gpu.load_store.conflict_latency),
        width_(gpu.load_store.data_width),
        busy_(busy),
        warp_free_(gpu.sm.max_warps) {}

  void reset() {
    port_ = {};
    products_end_ = 0;
    in_last_cycle_ = 0;
    std::ranges::fill(warp_free_, 0);
  }

  /// `conflicts` of the `cycles` are replays. The result is ready in the last of them.
  Service serve(Account& account, unsigned warp, unsigned cycles, unsigned conflicts, Cycle now) {
    busy_.add(account, cycles);
    const Cycle taken = duration(whole_cycles(cycles), now);
    const Cycle start = std::max(port_.reserve(now, taken), warp_free_[warp]);
    warp_free_[warp] = start + std::max<Cycle>(taken, 1) + conflicts * conflict_latency_;
    return {start, warp_free_[warp] - 1};
  }

  /// For another block of a cluster. Returns when it has passed.
  Cycle serve_remote(Account& account, unsigned cycles, Cycle now) {
    busy_.add(account, cycles);
    const Cycle taken = duration(whole_cycles(cycles), now);
    return port_.reserve(now, taken) + taken;
  }

  /// One warp's part of a product, which reads `wavefronts` of operands between `start` and `end`.
  /// Only one warp of the four counts them.
  void serve_product(Account& account, Cycle wavefronts, bool counts, Cycle start, Cycle end) {
    constexpr double kLeastSpare = 1.0 / 32;
    busy_.add(account, counts ? wavefronts : 0);
    const double share =
        static_cast<double>(wavefronts) / static_cast<double>((end - start) * width_);
    stretch_ = 1 / std::max(1 - share, kLeastSpare);
    // Accesses that had booked these cycles keep their times, so those after them make up the loss.
    const Cycle first = std::max(start, products_end_);
    if (const Cycle booked = port_.free_at() - first; booked > 0 && end > first) {
      port_.reserve(first, std::llround(std::min(static_cast<double>(end - first) * share,
                                                 static_cast<double>(booked) * (stretch_ - 1))));
    }
    products_end_ = std::max(products_end_, end);
  }

  /// When a warp's last access will have passed.
  Cycle free_for(unsigned warp) const { return warp_free_[warp]; }
  void list_working_set(WorkingSet& memory) const { memory.add(warp_free_); }
  Cycle busy(const Account& account) const { return busy_.read(account) / width_; }

 private:
  /// On a wider path, accesses share cycles. The one that fills a cycle is charged for it.
  unsigned whole_cycles(unsigned wavefronts) {
    if (width_ == 1) [[likely]] {
      return wavefronts;
    }
    const unsigned all = in_last_cycle_ + wavefronts;
    in_last_cycle_ = all % width_;
    return all / width_;
  }

  /// An access is slowed only by the products that remain when its turn comes.
  Cycle duration(unsigned cycles, Cycle now) const {
    const Cycle start = std::max(now, port_.free_at());
    if (start >= products_end_) [[likely]] {
      return cycles;
    }
    return std::min<Cycle>(std::llround(cycles * stretch_), products_end_ - start + cycles);
  }

  Cycle conflict_latency_;
  unsigned width_;
  unsigned in_last_cycle_ = 0;
  Meter busy_;
  Port port_;
  Cycle products_end_ = 0;
  double stretch_ = 1;
  std::vector<Cycle> warp_free_;
};

}  // namespace gpusim
