#include "capture/branch_chooser.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "capture/edge_counts.hpp"
#include "capture/polling.hpp"

namespace gpusim::capture {
namespace {

LaneMask highest_lanes(LaneMask lanes, int count) {
  while (std::popcount(lanes) > count) {
    lanes &= lanes - 1;
  }
  return lanes;
}

/// Picks `count` of the candidates. If lanes reach one instruction at different times, it picks the
/// later ones instead.
LaneMask pick_lanes(LaneMask candidates, int count, std::span<const LaneTarget> targets) {
  for (const LaneTarget& target : targets.subspan(1)) {
    if (target.goal == targets.front().goal && (target.lanes & candidates) != 0) {
      return target.lanes & candidates;
    }
  }
  return highest_lanes(candidates, count);
}

/// For each branch that only skips ahead within a loop's body, the place where that body ends.
std::vector<std::uint32_t> find_iteration_ends(const Listing& listing) {
  std::vector<std::uint32_t> ends(listing.size());
  std::vector<bool> in_inner_loop(listing.size());
  for (std::uint32_t end = 0; end < listing.size(); ++end) {
    const std::vector<Edge>& back = listing.flow[end].edges;
    if (back.empty() || back.front().kind != Edge::Kind::Jump) {
      continue;
    }
    for (std::uint32_t place = back.front().target; place <= end; ++place) {
      const auto skips_ahead = [&](const Edge& edge) {
        return edge.kind == Edge::Kind::Jump && edge.target > place && edge.target <= end;
      };
      if (!in_inner_loop[place] && std::ranges::all_of(listing.flow[place].edges, skips_ahead)) {
        ends[place] = end;
      }
      in_inner_loop[place] = true;
    }
  }
  return ends;
}

}  // namespace

BranchChooser::BranchChooser(const Listing& listing, const std::vector<Site>& sites,
                             const ExecutionCounts& counts)
    : BranchChooser(listing, sites, counts,
                    counts.empty() ? EdgeCounts() : count_edges(listing, counts)) {}

BranchChooser::BranchChooser(const Listing& listing, const std::vector<Site>& sites,
                             const ExecutionCounts& counts, const EdgeCounts& departures)
    : listing_(listing),
      routes_(listing, sites, departures),
      branches_(listing.size()),
      iteration_ends_(find_iteration_ends(listing)) {
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    if (listing.flow[place].kind != Flow::Kind::Transfer) {
      continue;
    }
    if (counts.empty() || departures[place].empty() || closes_barrier_wait(listing, place)) {
      branches_[place].edges.resize(listing.flow[place].edges.size());
    } else {
      branches_[place] = plan_branch(place, counts, departures[place]);
    }
  }
}

BranchChooser::Branch BranchChooser::plan_branch(std::uint32_t place, const ExecutionCounts& counts,
                                                 std::span<const std::uint64_t> departures) const {
  const ExecutionCount& count = counts[place];
  const std::uint64_t total =
      std::accumulate(departures.begin(), departures.end(), std::uint64_t{});
  Branch branch{static_cast<std::int64_t>(count.warps), total > count.warps, {}};
  const bool guard_decides = departures.size() == 2 && count.enabled_lanes < count.lanes;
  for (std::size_t index = 0; index < departures.size(); ++index) {
    EdgeState& edge = branch.edges.emplace_back();
    edge.rate = edge.departures_left = static_cast<std::int64_t>(departures[index]);
    ExecutionCount traffic = counts[listing_.flow[place].edges[index].target];
    if (guard_decides) {
      traffic = {departures[index],
                 index == 0 ? count.enabled_lanes : count.lanes - count.enabled_lanes};
    }
    edge.lanes_per_departure = static_cast<double>(traffic.lanes) /
                               static_cast<double>(std::max<std::uint64_t>(traffic.warps, 1));
  }
  // The commonest edge is due at once and the others at the end of their period, so that the first
  // warp's loop is as long as the rest.
  std::ranges::max_element(branch.edges, {}, &EdgeState::rate)->credit = branch.executions - 1;
  return branch;
}

const BranchChooser::Choice& BranchChooser::choose(std::uint32_t place, const CallStack& stack,
                                                   std::span<const LaneTarget> targets,
                                                   bool shortest_only) {
  Branch& branch = branches_[place];
  for (EdgeState& edge : branch.edges) {
    edge.credit += edge.rate;
  }
  find_feasible_edges(place, stack, targets);
  LaneMask routable = 0;
  LaneMask undecided = 0;
  for (const LaneMask lanes : may_take_) {
    undecided |= routable & lanes;
    routable |= lanes;
  }
  choice_.follows_counts = false;
  choice_.is_detour = false;
  choice_.lanes_by_edge = may_take_;
  if (undecided != 0) {
    had_to_choose_ = true;
    for (LaneMask& lanes : choice_.lanes_by_edge) {
      lanes &= ~undecided;
    }
    send_undecided(branch, undecided, shortest_only);
    if (branch.diverges && !shortest_only) {
      share_lanes(branch, undecided, targets);
    }
    for (std::size_t edge = 0; edge < may_take_.size() && !choice_.follows_counts; ++edge) {
      const LaneMask strayed = choice_.lanes_by_edge[edge] & ~is_shortest_for_[edge];
      choice_.is_detour |= (strayed & targets.front().lanes) != 0;
    }
  }
  settle(branch);
  return choice_;
}

void BranchChooser::find_feasible_edges(std::uint32_t place, const CallStack& stack,
                                        std::span<const LaneTarget> targets) {
  const std::vector<Edge>& edges = listing_.flow[place].edges;
  may_take_.assign(edges.size(), 0);
  is_shortest_for_.assign(edges.size(), 0);
  distances_.resize(edges.size());
  for (const LaneTarget& target : targets) {
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      distances_[edge] = routes_.distance(place, edges[edge], stack, target.goal);
    }
    const auto shortest = std::ranges::min_element(distances_);
    if (shortest == distances_.end() || *shortest >= Routes::kUnreachable) {
      continue;
    }
    is_shortest_for_[shortest - distances_.begin()] |= target.lanes;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      if (distances_[edge] / Routes::kUnlikely == *shortest / Routes::kUnlikely) {
        may_take_[edge] |= target.lanes;
      }
    }
    if (place < target.goal && target.goal <= iteration_ends_[place]) {
      choose_iteration(target, targets);
    }
  }
}

/// A record in a loop's body could belong to any iteration, but the loop may have too few to defer
/// it. So the earliest record is assigned to this iteration, and later records of the same
/// instruction to later ones.
void BranchChooser::choose_iteration(const LaneTarget& target,
                                     std::span<const LaneTarget> targets) {
  const bool is_earliest = &target == &targets.front();
  if (!is_earliest && &*std::ranges::find(targets, target.goal, &LaneTarget::goal) == &target) {
    return;
  }
  const auto suits = [&](std::size_t edge) {
    const bool in_this_iteration = distances_[edge] % Routes::kUnlikely < Routes::kBackwards;
    return (may_take_[edge] & target.lanes) != 0 && in_this_iteration == is_earliest;
  };
  bool any_suits = false;
  for (std::size_t edge = 0; edge < may_take_.size(); ++edge) {
    any_suits = any_suits || suits(edge);
  }
  for (std::size_t edge = 0; edge < may_take_.size() && any_suits; ++edge) {
    may_take_[edge] &= suits(edge) ? kAllLanes : ~target.lanes;
  }
}

/// Keeps the undecided lanes together, and with the others if the warp need not diverge.
void BranchChooser::send_undecided(const Branch& branch, LaneMask undecided, bool shortest_only) {
  std::vector<LaneMask>& sent = choice_.lanes_by_edge;
  if (shortest_only) {
    sent = is_shortest_for_;
    return;
  }
  const auto send = [&](std::size_t edge) {
    sent[edge] |= undecided & may_take_[edge];
    undecided &= ~may_take_[edge];
  };
  for (std::size_t edge = 0; edge < sent.size(); ++edge) {
    if (sent[edge] != 0) {
      send(edge);
    }
  }
  while (undecided != 0) {
    send(preferred_edge(branch, undecided));
  }
}

std::size_t BranchChooser::preferred_edge(const Branch& branch, LaneMask lanes) {
  const auto preference = [&](const EdgeState& edge) {
    // Where several are due the commonest wins, so that a loop keeps its last lane.
    const bool due = edge.credit >= branch.executions;
    return std::pair(due, due && branch.diverges ? edge.rate : edge.credit);
  };
  const EdgeState* best = nullptr;
  for (std::size_t index = 0; index < branch.edges.size(); ++index) {
    const EdgeState& edge = branch.edges[index];
    if ((may_take_[index] & lanes) != 0 && edge.departures_left > 0 &&
        (best == nullptr || preference(edge) > preference(*best))) {
      best = &edge;
    }
  }
  if (best != nullptr) {
    choice_.follows_counts = true;
    return best - branch.edges.data();
  }
  for (std::size_t edge = 0; edge < may_take_.size(); ++edge) {
    if ((is_shortest_for_[edge] & may_take_[edge] & lanes) != 0) {
      return edge;
    }
  }
  const auto is_open = [&](LaneMask those) { return (those & lanes) != 0; };
  return std::ranges::find_if(may_take_, is_open) - may_take_.begin();
}

/// Moves a share of the undecided lanes to each edge that has enough credit or already has lanes.
void BranchChooser::share_lanes(const Branch& branch, LaneMask undecided,
                                std::span<const LaneTarget> targets) {
  std::vector<LaneMask>& sent = choice_.lanes_by_edge;
  LaneMask& donor = *std::ranges::max_element(
      sent, {}, [&](LaneMask lanes) { return std::popcount(lanes & undecided); });
  for (std::size_t index = 0; index < sent.size(); ++index) {
    const EdgeState& edge = branch.edges[index];
    const bool is_due = edge.credit >= branch.executions && edge.departures_left > 0;
    if (&sent[index] == &donor || (sent[index] == 0 && !is_due)) {
      continue;
    }
    const auto share = static_cast<int>(std::lround(edge.lanes_owed + edge.lanes_per_departure));
    const int count =
        std::min(std::max(share, 1) - std::popcount(sent[index]), std::popcount(donor) - 1);
    const LaneMask candidates = donor & undecided & may_take_[index];
    const LaneMask moved = count > 0 ? pick_lanes(candidates, count, targets) : 0;
    if (moved != donor) {
      donor &= ~moved;
      sent[index] |= moved;
    }
  }
}

void BranchChooser::settle(Branch& branch) const {
  for (std::size_t index = 0; index < branch.edges.size(); ++index) {
    const int lanes = std::popcount(choice_.lanes_by_edge[index]);
    if (lanes > 0) {
      EdgeState& edge = branch.edges[index];
      edge.credit -= branch.executions;
      --edge.departures_left;
      edge.lanes_owed = std::clamp(edge.lanes_owed + edge.lanes_per_departure - lanes,
                                   -double{kWarpSize}, double{kWarpSize});
    }
  }
}

}  // namespace gpusim::capture
