#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/ring.hpp"
#include "config/gpu_config.hpp"
#include "interconnect/messages.hpp"
#include "policy/cache.hpp"

namespace gpusim {

/// An SM's prefetcher for one level, and the prefetches that wait to issue. One that repeats
/// a recent one is ignored, and a full queue drops its oldest, which is the least likely to be in
/// time.
class PrefetchQueue {
 public:
  /// `prefetcher` may be null.
  PrefetchQueue(std::unique_ptr<policy::Prefetcher> prefetcher, const L1Config& config)
      : prefetcher_(std::move(prefetcher)),
        depth_(config.prefetch_queue),
        recent_(config.prefetch_filter) {}

  /// Shows the prefetcher one line of a load. Returns how many prefetches were dropped.
  unsigned observe(const Request& load, const policy::RequestView& view, bool missed);
  /// The next line that is shown belongs to another access.
  void end_access() { first_ = true; }

  bool empty() const { return queue_.empty(); }
  bool holds(LaunchId launch) const;
  /// A read with no id, which is counted for the load that triggered it.
  Request take();

 private:
  struct Recent {
    Line line = 0;
    SectorMask sectors = 0;
  };

  bool is_new(const policy::Prefetch& prefetch);

  std::unique_ptr<policy::Prefetcher> prefetcher_;
  std::uint32_t depth_;
  bool first_ = true;
  std::vector<policy::Prefetch> wanted_;
  Ring<Request> queue_;
  std::vector<Recent> recent_;  ///< Direct-mapped.
};

}  // namespace gpusim
