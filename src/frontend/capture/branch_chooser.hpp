// Decides which way lanes went at a branch. The records decide wherever only one way leads to a
// lane's next one. Elsewhere each edge earns credit at the rate at which the profiler saw it taken,
// and is taken when its credit falls due. Credit carries over from warp to warp, which meets the
// counts and spreads them evenly: a loop of 50 trips makes 50 in every warp.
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
struct Party {
  LaneMask lanes = 0;
  std::uint32_t goal = 0;  ///< The instruction that made that record.
};

class BranchChooser {
 public:
  BranchChooser(const Listing& listing, const std::vector<Site>& sites,
                const ExecutionCounts& counts);

  struct Choice {
    std::vector<LaneMask> lanes_by_edge;  ///< Lanes with no way to their goal are in none.
    bool follows_counts = false;
    /// The first party was taken off its shortest way only to keep it with other lanes.
    bool is_detour = false;
  };

  /// The first party is the one whose record is earliest. With `hurry`, each takes its shortest
  /// way.
  const Choice& choose(std::uint32_t place, const CallStack& stack, std::span<const Party> parties,
                       bool hurry);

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
  void find_open_ways(std::uint32_t place, const CallStack& stack, std::span<const Party> parties);
  void settle_trip(const Party& party, std::span<const Party> parties);
  void send_undecided(const Branch& branch, LaneMask undecided, bool hurry);
  std::size_t favourite_edge(const Branch& branch, LaneMask lanes);
  void share_lanes(const Branch& branch, LaneMask undecided, std::span<const Party> parties);
  void settle(Branch& branch) const;

  const Listing& listing_;
  Routes routes_;
  std::vector<Branch> branches_;
  std::vector<std::uint32_t> trip_ends_;
  bool had_to_choose_ = false;

  // For the choice in hand, by edge.
  Choice choice_;
  std::vector<LaneMask> may_take_;
  std::vector<LaneMask> is_shortest_for_;
  std::vector<Routes::Distance> distances_;
};

}  // namespace gpusim::capture
