#pragma once

#include <algorithm>
#include <cstdint>

namespace gpusim {

/// Something that serves one user at a time, in the order in which they ask. Since nobody can
/// overtake, a user learns when its turn comes as it joins the queue, and nothing need be ticked.
/// It works in ticks or in cycles, as its owner likes.
class Port {
 public:
  /// Joins the queue at `now`, and returns when the turn starts.
  std::int64_t reserve(std::int64_t now, std::int64_t duration) {
    const std::int64_t start = std::max(now, free_at_);
    free_at_ = start + duration;
    busy_ += duration;
    return start;
  }

  std::int64_t free_at() const { return free_at_; }
  std::int64_t busy() const { return busy_; }

 private:
  std::int64_t free_at_ = 0;
  std::int64_t busy_ = 0;
};

}  // namespace gpusim
