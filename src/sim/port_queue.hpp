#pragma once

#include <cstdint>

#include "base/ring.hpp"
#include "sim/time.hpp"

namespace gpusim {

/// A bounded queue in front of a Port. When an entry will leave is known as it joins, and so is
/// when the queue will next have room.
class PortQueue {
 public:
  explicit PortQueue(std::uint32_t depth = 1) : depth_(depth) {}

  /// Adds an entry that leaves at `start`. Returns the cycle from which there is room for another.
  Cycle join(Cycle start) {
    starts_.push(start);
    if (starts_.size() < depth_) {
      return 0;
    }
    const Cycle room = starts_.front();
    starts_.pop();
    return room;
  }

  void list_working_set(WorkingSet& memory) const { starts_.list_working_set(memory); }
  void clear() { starts_.clear(); }

 private:
  std::uint32_t depth_;
  Ring<Cycle> starts_;
};

}  // namespace gpusim
