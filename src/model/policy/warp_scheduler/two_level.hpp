#pragma once

#include "policy/warp_scheduler/round_robin.hpp"

namespace gpusim::policy {

/// One group of warps leads, and so reaches its loads well before the others do. They then have
/// work left with which to hide its wait.
class TwoLevel final : public WarpScheduler {
 public:
  static constexpr std::string_view kSummary =
      "Round robin within a group of warps, which leads until all of them wait";
  static constexpr std::array kParameters{
      Parameter{"group", 4, 1, 64, "Warps of one scheduler that form a group"}};
  static constexpr std::array kCounters{
      CounterName{"switches", "Times that the lead passed to another group of warps"}};

  explicit TwoLevel(const Setup& setup)
      : size_(setup.whole("group")), switches_(setup.counter("switches")) {}

  unsigned pick(std::uint64_t ready, const Warps& warps) override {
    const unsigned group = first_group_with(ready);
    if (group != leader_ && (warps.running() & members(leader_)) == 0) {
      leader_ = group;
      switches_.add();
    }
    last_[group] = next_in_turn(ready & members(group), last_[group]);
    return last_[group];
  }

 private:
  std::uint64_t members(unsigned group) const { return low_bits(size_) << (group * size_); }

  /// Counting round from the leader.
  unsigned first_group_with(std::uint64_t warps) const {
    const std::uint64_t from_leader = warps & ~low_bits(leader_ * size_);
    return lowest_bit(from_leader != 0 ? from_leader : warps) / size_;
  }

  unsigned size_;
  Counter switches_;
  unsigned leader_ = 0;
  std::array<unsigned, 64> last_{};  ///< For each group, the warp that last issued.
};

}  // namespace gpusim::policy
