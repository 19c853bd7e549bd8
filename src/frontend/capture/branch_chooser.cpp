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

/// `count` of the candidates; or, where lanes reach one instruction at different times, the later.
LaneMask pick_lanes(LaneMask candidates, int count, std::span<const Party> parties) {
  for (const Party& party : parties.subspan(1)) {
    if (party.goal == parties.front().goal && (party.lanes & candidates) != 0) {
      return party.lanes & candidates;
    }
  }
  return highest_lanes(candidates, count);
}

/// For each branch that only skips ahead within a loop's body, the place where that body ends.
std::vector<std::uint32_t> find_trip_ends(const Listing& listing) {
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
      trip_ends_(find_trip_ends(listing)) {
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
                                                   std::span<const Party> parties, bool hurry) {
  Branch& branch = branches_[place];
  for (EdgeState& edge : branch.edges) {
    edge.credit += edge.rate;
  }
  find_open_ways(place, stack, parties);
  LaneMask with_a_way = 0;
  LaneMask undecided = 0;
  for (const LaneMask lanes : may_take_) {
    undecided |= with_a_way & lanes;
    with_a_way |= lanes;
  }
  choice_.follows_counts = false;
  choice_.is_detour = false;
  choice_.lanes_by_edge = may_take_;
  if (undecided != 0) {
    had_to_choose_ = true;
    for (LaneMask& lanes : choice_.lanes_by_edge) {
      lanes &= ~undecided;
    }
    send_undecided(branch, undecided, hurry);
    if (branch.diverges && !hurry) {
      share_lanes(branch, undecided, parties);
    }
    for (std::size_t edge = 0; edge < may_take_.size() && !choice_.follows_counts; ++edge) {
      const LaneMask strayed = choice_.lanes_by_edge[edge] & ~is_shortest_for_[edge];
      choice_.is_detour |= (strayed & parties.front().lanes) != 0;
    }
  }
  settle(branch);
  return choice_;
}

void BranchChooser::find_open_ways(std::uint32_t place, const CallStack& stack,
                                   std::span<const Party> parties) {
  const std::vector<Edge>& edges = listing_.flow[place].edges;
  may_take_.assign(edges.size(), 0);
  is_shortest_for_.assign(edges.size(), 0);
  distances_.resize(edges.size());
  for (const Party& party : parties) {
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      distances_[edge] = routes_.distance(place, edges[edge], stack, party.goal);
    }
    const auto shortest = std::ranges::min_element(distances_);
    if (shortest == distances_.end() || *shortest >= Routes::kNoWay) {
      continue;
    }
    is_shortest_for_[shortest - distances_.begin()] |= party.lanes;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      if (distances_[edge] / Routes::kUnlikely == *shortest / Routes::kUnlikely) {
        may_take_[edge] |= party.lanes;
      }
    }
    if (place < party.goal && party.goal <= trip_ends_[place]) {
      settle_trip(party, parties);
    }
  }
}

/// A record in a loop's body could be left to a later trip, but the loop may have none to spare. So
/// the earliest is reached on this trip, and later ones of the same instruction on other trips.
void BranchChooser::settle_trip(const Party& party, std::span<const Party> parties) {
  const bool is_earliest = &party == &parties.front();
  if (!is_earliest && &*std::ranges::find(parties, party.goal, &Party::goal) == &party) {
    return;
  }
  const auto suits = [&](std::size_t edge) {
    const bool on_this_trip = distances_[edge] % Routes::kUnlikely < Routes::kBackwards;
    return (may_take_[edge] & party.lanes) != 0 && on_this_trip == is_earliest;
  };
  bool any_suits = false;
  for (std::size_t edge = 0; edge < may_take_.size(); ++edge) {
    any_suits = any_suits || suits(edge);
  }
  for (std::size_t edge = 0; edge < may_take_.size() && any_suits; ++edge) {
    may_take_[edge] &= suits(edge) ? kAllLanes : ~party.lanes;
  }
}

/// Keeps the undecided lanes together, and with the others if the warp need not diverge.
void BranchChooser::send_undecided(const Branch& branch, LaneMask undecided, bool hurry) {
  std::vector<LaneMask>& sent = choice_.lanes_by_edge;
  if (hurry) {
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
    send(favourite_edge(branch, undecided));
  }
}

std::size_t BranchChooser::favourite_edge(const Branch& branch, LaneMask lanes) {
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

/// Gives its share of the undecided lanes to each edge that is due or already has some.
void BranchChooser::share_lanes(const Branch& branch, LaneMask undecided,
                                std::span<const Party> parties) {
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
    const LaneMask moved = count > 0 ? pick_lanes(candidates, count, parties) : 0;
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
