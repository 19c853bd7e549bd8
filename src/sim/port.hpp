#pragma once

#include <algorithm>
#include <cstdint>

namespace gpusim {

/// A resource that serves one request at a time, first come, first served. No request can overtake
/// another, so its start is known when it arrives and the port needs no work in each cycle. Its
/// times are in ticks or in cycles, as its owner chooses.
class Port {
 public:
  /// Queues a request at `now`, and returns when its service starts.
  std::int64_t reserve(std::int64_t now, std::int64_t duration) {
    const std::int64_t start = std::max(now, free_at_);
    free_at_ = start + duration;
    return start;
  }

  std::int64_t free_at() const { return free_at_; }

 private:
  std::int64_t free_at_ = 0;
};

}  // namespace gpusim
