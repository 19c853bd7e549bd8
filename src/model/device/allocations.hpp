#pragma once

#include <vector>

#include "stats/allocation_history.hpp"
#include "trace/event.hpp"

namespace gpusim {

/// A program's allocations of device memory, and the launches at which each is live.
struct Allocations {
  /// `events` must outlive the result.
  static Allocations of(const std::vector<Event>& events, std::size_t launches);

  std::vector<const Event*> events;  ///< In the order that the history numbers them in.
  AllocationHistory history;
};

}  // namespace gpusim
