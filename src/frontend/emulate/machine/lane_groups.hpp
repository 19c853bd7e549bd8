// Which lanes of a warp run together. They part at a branch, and meet again only where the code
// says: at a BSYNC, with those that came through its BSSY, or at a WARPSYNC, with those in its
// mask.
#pragma once

#include <optional>
#include <vector>

#include "isa/lanes.hpp"

namespace gpusim::ptx {

struct LaneGroup {
  enum class State : std::uint8_t {
    Ready,
    Yielded,
    Blocked,
    AtRegionEnd,
    AtWarpBarrier,
    AtBarrier
  };

  LaneMask lanes = 0;
  std::uint32_t place = 0;  ///< Of the next instruction, or of the one at which it waits.
  State state = State::Ready;
  LaneMask awaited = 0;  ///< At a BSYNC or a WARPSYNC.
};

/// Makes one group of those that are at one instruction.
std::vector<LaneGroup> merged_by_place(const std::vector<LaneGroup>& groups);

class LaneGroups {
 public:
  void start(LaneMask lanes);

  /// The lanes that have not exited.
  LaneMask live() const { return live_; }
  const std::vector<LaneGroup>& all() const { return groups_; }
  bool any(LaneGroup::State state) const;

  /// The group that is added last runs first.
  void add(const LaneGroup& group);
  void exit(LaneMask lanes) { live_ &= ~lanes; }
  /// Those at a BSYNC of `region` no longer wait for these lanes.
  template <typename IsOfRegion>
  void stop_awaiting(LaneMask lanes, IsOfRegion is_of_region) {
    for (LaneGroup& group : groups_) {
      if (group.state == LaneGroup::State::AtRegionEnd && is_of_region(group.place)) {
        group.awaited &= ~lanes;
      }
    }
  }

  std::optional<LaneGroup> take_ready();
  /// Takes out groups whose wait is over because they are all there, in the order in which they
  /// came. Empty if there are none.
  std::vector<LaneGroup> take_gathered();
  /// Takes out all that are in this state, merged by place.
  std::vector<LaneGroup> take_all(LaneGroup::State state);

 private:
  template <typename Predicate>
  std::vector<LaneGroup> take_if(Predicate is_taken);

  LaneMask live_ = 0;
  std::vector<LaneGroup> groups_;
};

}  // namespace gpusim::ptx
