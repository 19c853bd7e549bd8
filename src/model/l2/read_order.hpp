#pragma once

#include <cstdint>
#include <optional>

#include "base/ring.hpp"
#include "l2/requester.hpp"

namespace gpusim {

/// A slice's short queue of reads of remote lines. A hit in it is not answered before the misses
/// ahead of it. Reads that find it full pass it by, so a hit waits longest under a moderate load.
class ReadOrder {
 public:
  explicit ReadOrder(std::uint32_t capacity) : capacity_(capacity) {}

  /// Returns the miss's turn, if there is room.
  std::optional<std::uint8_t> add_miss() {
    if (entries_.size() == capacity_) {
      return std::nullopt;
    }
    Entry& entry = entries_.push();
    entry.awaits_data = true;
    entry.hit.reset();
    return static_cast<std::uint8_t>(first_turn_ + entries_.size() - 1);
  }

  /// Whether a hit must now wait.
  bool holds_hits() const { return !entries_.empty() && entries_.size() < capacity_; }
  void hold_hit(const Requester& requester) { entries_.push({.hit = requester}); }

  /// Ends a miss, and calls `answer` with each hit that no longer waits.
  template <typename Answer>
  void end_miss(std::uint8_t turn, Answer answer) {
    entries_[static_cast<std::uint8_t>(turn - first_turn_)].awaits_data = false;
    for (; !entries_.empty() && !entries_.front().awaits_data; entries_.pop(), ++first_turn_) {
      if (const std::optional<Requester>& hit = entries_.front().hit) {
        answer(*hit);
      }
    }
  }

  void list_working_set(WorkingSet& memory) const { entries_.list_working_set(memory); }

 private:
  struct Entry {
    bool awaits_data = false;
    std::optional<Requester> hit;
  };

  std::uint32_t capacity_;
  std::uint8_t first_turn_ = 0;
  Ring<Entry> entries_;
};

}  // namespace gpusim
