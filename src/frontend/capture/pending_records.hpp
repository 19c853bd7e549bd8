#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "capture/launch_records.hpp"

namespace gpusim::capture {

/// Lanes whose next record is at the instruction `goal`.
struct LaneTarget {
  LaneMask lanes = 0;
  std::uint32_t goal = 0;
};

/// The records of a warp that a walk has not reached yet. Each lane reaches its own in order.
class PendingRecords {
 public:
  void reset(std::span<const Record> records);

  /// The earliest that involves any of the lanes; null if there is none.
  const Record* next_for(LaneMask lanes);
  /// The lanes by their next record, earliest first. Lasts until the next call.
  std::span<const LaneTarget> targets(LaneMask lanes);
  /// The first of the lanes' records that passes the test, among the warp's next `count`.
  template <typename Test>
  const Record* find(LaneMask lanes, std::size_t count, const Test& test) const {
    for (std::size_t index = front_; index < std::min(front_ + count, records_.size()); ++index) {
      if (!consumed_[index] && (records_[index].mask & lanes) != 0 && test(records_[index])) {
        return &records_[index];
      }
    }
    return nullptr;
  }
  void consume(const Record& record);

 private:
  std::size_t next_of_lane(unsigned lane);

  std::span<const Record> records_;
  std::vector<bool> consumed_;
  std::size_t front_ = 0;
  std::array<std::size_t, kWarpSize> searched_to_{};
  std::vector<LaneTarget> targets_;
};

}  // namespace gpusim::capture
