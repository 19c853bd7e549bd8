// Infers which edge lanes took at a branch. Where only one edge leads to a lane's next record, the
// record decides. Elsewhere each edge accumulates credit at the rate at which the profiler saw it
// taken, and is taken once it has enough. Credit carries over between warps, which matches the
// profiler's counts and spreads them evenly: a loop of 50 iterations runs 50 in every warp.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/routes.hpp"
#include "isa/lanes.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// Lanes whose next record is the same one.
struct LaneTarget {
  LaneMask lanes = 0;
  std::uint32_t goal = 0;  ///< The instruction that made that record.
};

class BranchChooser {
 public:
  BranchChooser(const Listing& listing, const std::vector<Site>& sites,
                const ExecutionCounts& counts);

  struct Choice {
    std::vector<LaneMask> lanes_by_edge;  ///< Lanes that cannot reach their goal are left out.
    bool follows_counts = false;
    /// The first target's lanes left their shortest path only to stay with other lanes.
    bool is_detour = false;
  };

  /// The first target is the one whose record is earliest. With `shortest_only`, the counts are
  /// ignored and all lanes take their shortest path.
  const Choice& choose(std::uint32_t place, const CallStack& stack,
                       std::span<const LaneTarget> targets, bool shortest_only);

  /// Whether the records ever left more than one way open.
  bool had_to_choose() const { return had_to_choose_; }

 private:
  struct EdgeState {
    std::int64_t rate = 0;  ///< Departures for every `executions` of the branch.
    std::int64_t credit = 0;
    std::int64_t departures_left = 0;
    double lanes_per_departure = 0;
    double lanes_owed = 0;
  };
  struct Branch {
    std::int64_t executions = 0;
    bool diverges = false;
    std::vector<EdgeState> edges;
  };

  BranchChooser(const Listing& listing, const std::vector<Site>& sites,
                const ExecutionCounts& counts, const EdgeCounts& departures);

  Branch plan_branch(std::uint32_t place, const ExecutionCounts& counts,
                     std::span<const std::uint64_t> departures) const;
  void find_feasible_edges(std::uint32_t place, const CallStack& stack,
                           std::span<const LaneTarget> targets);
  void choose_iteration(const LaneTarget& target, std::span<const LaneTarget> targets);
  void send_undecided(const Branch& branch, LaneMask undecided, bool shortest_only);
  std::size_t preferred_edge(const Branch& branch, LaneMask lanes);
  void share_lanes(const Branch& branch, LaneMask undecided, std::span<const LaneTarget> targets);
  void settle(Branch& branch) const;

  const Listing& listing_;
  Routes routes_;
  std::vector<Branch> branches_;
  std::vector<std::uint32_t> iteration_ends_;
  bool had_to_choose_ = false;

  // Scratch space for the current choice, indexed by edge.
  Choice choice_;
  std::vector<LaneMask> may_take_;
  std::vector<LaneMask> is_shortest_for_;
  std::vector<Routes::Distance> distances_;
};

}  // namespace gpusim::capture
