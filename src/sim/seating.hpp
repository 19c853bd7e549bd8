#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/part.hpp"

namespace gpusim {

/// Owns all parts, and shares them out among the groups.
class Seating {
 public:
  explicit Seating(std::uint32_t group_count) : groups_(group_count) {
    for (std::uint32_t index = 0; index < group_count; ++index) {
      groups_[index].index = index;
      groups_[index].group_count = group_count;
    }
  }

  /// The group that the next part of a phase will join. They are dealt out in turn, so every group
  /// gets its share of each kind.
  Group& next_group(Phase phase) { return groups_[seated_[phase] % groups_.size()]; }

  /// Makes a part, whose constructor takes its Seat and then `arguments`.
  template <typename Kind, typename... Arguments>
  Kind& add(const Timing& timing, Arguments&&... arguments) {
    const bool twin = timing.twin_latency > 0;
    Group* group = twin ? parts_.back()->seat().group : &next_group(timing.phase);
    seated_[timing.phase] += twin ? 0 : 1;
    const Seat seat{static_cast<std::uint32_t>(parts_.size()), group, timing};
    auto part = std::make_unique<Kind>(seat, std::forward<Arguments>(arguments)...);
    Kind& made = *part;
    parts_.push_back(std::move(part));
    return made;
  }

  std::span<Group> groups() { return groups_; }
  std::span<const std::unique_ptr<Part>> parts() const { return parts_; }

 private:
  EnumArray<Phase, std::size_t> seated_;
  std::vector<Group> groups_;
  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace gpusim
