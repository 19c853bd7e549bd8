#include "capture/pending_records.hpp"

#include <algorithm>

#include "base/bits.hpp"

namespace gpusim::capture {

void PendingRecords::reset(std::span<const Record> records) {
  records_ = records;
  consumed_.assign(records.size(), false);
  front_ = 0;
  searched_to_.fill(0);
}

const Record* PendingRecords::next_for(LaneMask lanes) {
  if (front_ < records_.size() && (records_[front_].mask & lanes) != 0) {
    return &records_[front_];
  }
  std::size_t earliest = records_.size();
  for (const unsigned lane : SetBits(lanes)) {
    earliest = std::min(earliest, next_of_lane(lane));
  }
  return earliest < records_.size() ? &records_[earliest] : nullptr;
}

std::span<const LaneTarget> PendingRecords::targets(LaneMask lanes) {
  targets_.clear();
  while (const Record* record = next_for(lanes)) {
    targets_.push_back({record->mask & lanes, record->place});
    lanes &= ~record->mask;
  }
  return targets_;
}

void PendingRecords::consume(const Record& record) {
  consumed_[&record - records_.data()] = true;
  while (front_ < records_.size() && consumed_[front_]) {
    ++front_;
  }
}

std::size_t PendingRecords::next_of_lane(unsigned lane) {
  std::size_t& index = searched_to_[lane];
  index = std::max(index, front_);
  while (index < records_.size() && (consumed_[index] || (records_[index].mask >> lane & 1) == 0)) {
    ++index;
  }
  return index;
}

}  // namespace gpusim::capture
