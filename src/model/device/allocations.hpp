#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "trace/event.hpp"

namespace gpusim {

/// Follows a program's events, to know which allocations are live at each launch.
class LiveAllocations {
 public:
  /// `events` must outlive this.
  explicit LiveAllocations(const std::vector<Event>& events) : events_(events) {}

  /// The Allocate events that are live when a kernel starts, in order of address.
  /// Kernels must be asked for in ascending order.
  std::vector<const Event*> at_launch_of(std::size_t kernel);

 private:
  const std::vector<Event>& events_;
  std::size_t next_ = 0;
  std::map<Address, const Event*> live_;
};

}  // namespace gpusim
