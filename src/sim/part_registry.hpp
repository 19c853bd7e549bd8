#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/part.hpp"

namespace gpusim {

/// Owns the parts of a simulation and their groups, one group for each host thread.
template <typename PartType = Part, typename GroupType = Group>
class PartRegistry {
 public:
  explicit PartRegistry(std::uint32_t group_count) : groups_(group_count), next_ids_(group_count) {
    for (std::uint32_t index = 0; index < group_count; ++index) {
      groups_[index].index = index;
      groups_[index].group_count = group_count;
    }
  }

  /// The group that the next part of a phase will join. Parts are assigned round robin, so every
  /// group gets its share of each kind.
  GroupType& next_group(Phase phase) { return groups_[assigned_[phase] % groups_.size()]; }

  /// Makes a part, whose constructor takes its Placement and then `arguments`.
  template <typename Kind, typename... Arguments>
  Kind& add(const PartTiming& timing, Arguments&&... arguments) {
    const bool is_peer = timing.peer_latency > 0;
    GroupType& group = is_peer ? groups_[parts_.back()->group().index] : next_group(timing.phase);
    assigned_[timing.phase] += is_peer ? 0 : 1;
    const Placement<GroupType> placement{next_id(group.index, timing.phase), group, timing};
    auto part = std::make_unique<Kind>(placement, std::forward<Arguments>(arguments)...);
    Kind& made = *part;
    parts_.push_back(std::move(part));
    return made;
  }

  /// Every part's id is below this.
  std::uint32_t id_limit() const { return ids_taken_; }
  std::span<GroupType> groups() { return groups_; }
  std::span<const std::unique_ptr<PartType>> parts() const { return parts_; }

 private:
  /// The parts of one group and phase take their ids from runs of their own, each as long as a host
  /// cache line. No two threads then write the same line of a Group::has_sent at once.
  std::uint32_t next_id(std::uint32_t group, Phase phase) {
    std::uint32_t& next = next_ids_[group][phase];
    if (next % kHostLineBytes == 0) {
      next = std::exchange(ids_taken_, ids_taken_ + std::uint32_t{kHostLineBytes});
    }
    return next++;
  }

  EnumArray<Phase, std::size_t> assigned_;
  std::vector<GroupType> groups_;
  std::vector<EnumArray<Phase, std::uint32_t>> next_ids_;
  std::uint32_t ids_taken_ = 0;
  std::vector<std::unique_ptr<PartType>> parts_;
};

}  // namespace gpusim
