#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/ring.hpp"
#include "interconnect/messages.hpp"
#include "policy/cache.hpp"

namespace gpusim {

/// An SM's prefetcher for one level, and the prefetches that wait for their turn. One that repeats
/// a recent one is ignored, and a full queue drops its oldest, which is the least likely to be in
/// time.
class PrefetchQueue {
 public:
  /// `prefetcher` may be null.
  PrefetchQueue(std::unique_ptr<policy::Prefetcher> prefetcher, std::uint32_t depth)
      : prefetcher_(std::move(prefetcher)), depth_(depth) {}

  /// Shows the prefetcher one line of a load. Returns how many prefetches were dropped.
  unsigned observe(const Request& load, const policy::RequestView& view, bool missed);
  /// The next line that is shown belongs to another access.
  void end_access() { first_ = true; }

  bool empty() const { return queue_.empty(); }
  /// A read on behalf of the load that set it off, with no ticket.
  Request take();

 private:
  static constexpr unsigned kRecentBits = 6;

  bool is_new(const policy::Prefetch& prefetch);

  std::unique_ptr<policy::Prefetcher> prefetcher_;
  std::uint32_t depth_;
  bool first_ = true;
  std::vector<policy::Prefetch> wanted_;
  Ring<Request> queue_;
  std::array<Line, 1U << kRecentBits> recent_lines_{};
  std::array<SectorMask, 1U << kRecentBits> recent_sectors_{};
};

}  // namespace gpusim
