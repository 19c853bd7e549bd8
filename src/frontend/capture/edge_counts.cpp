#include "capture/edge_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace gpusim::capture {
namespace {

class EdgeSolver {
 public:
  EdgeSolver(const Listing& listing, const ExecutionCounts& counts);

  EdgeCounts solve();

 private:
  struct Arrival {
    std::uint32_t from = 0;
    std::size_t edge = 0;
  };

  void set_evident(std::uint32_t place);
  std::pair<std::vector<Arrival>, std::uint64_t> unknown_arrivals(std::uint32_t place);
  bool solve_arrivals(std::uint32_t place);
  void guess_arrivals(std::uint32_t place);
  void share_out(std::uint64_t departures, const std::vector<Arrival>& arrivals);
  std::uint64_t least_departures(const Arrival& arrival) const;
  std::optional<std::uint64_t>& value(const Arrival& arrival) {
    return values_[arrival.from][arrival.edge];
  }

  const Listing& listing_;
  const ExecutionCounts& counts_;
  std::vector<std::vector<std::optional<std::uint64_t>>> values_;
  std::vector<std::vector<Arrival>> arrivals_;
  /// False where lanes also arrive by no edge: at the start, and on return from a call.
  std::vector<bool> is_balanced_;
};

EdgeSolver::EdgeSolver(const Listing& listing, const ExecutionCounts& counts)
    : listing_(listing),
      counts_(counts),
      values_(listing.size()),
      arrivals_(listing.size()),
      is_balanced_(listing.size() + 1, true) {
  is_balanced_[0] = false;
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    const std::vector<Edge>& edges = listing.flow[place].edges;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      if (edges[edge].kind != Edge::Kind::Return) {
        arrivals_[edges[edge].target].push_back({place, edge});
      }
      if (edges[edge].kind == Edge::Kind::Call) {
        is_balanced_[place + 1] = false;
      }
    }
    set_evident(place);
  }
}

void EdgeSolver::set_evident(std::uint32_t place) {
  const Flow& flow = listing_.flow[place];
  const ExecutionCount& count = counts_[place];
  std::vector<std::optional<std::uint64_t>>& values = values_[place];
  values.resize(flow.edges.size());
  const bool merges_or_ends = flow.kind == Flow::Kind::EndRegion ||
                              flow.kind == Flow::Kind::Synchronize || flow.kind == Flow::Kind::Exit;
  if (count.warps == 0) {
    std::ranges::fill(values, 0);
  } else if (values.size() == 1 && !merges_or_ends) {
    values[0] = count.warps;
  } else if (values.size() == 2 && flow.conditional && count.enabled_lanes == 0) {
    values = {0, count.warps};
  }
}

/// The edges into the place whose counts are unknown, and the executions that the others leave
/// them.
auto EdgeSolver::unknown_arrivals(std::uint32_t place)
    -> std::pair<std::vector<Arrival>, std::uint64_t> {
  std::uint64_t rest = counts_[place].warps;
  std::vector<Arrival> unknown;
  for (const Arrival& arrival : arrivals_[place]) {
    rest -= std::min(rest, value(arrival).value_or(0));
    if (!value(arrival)) {
      unknown.push_back(arrival);
    }
  }
  return {unknown, rest};
}

/// Returns whether all the edges into the place are now known.
bool EdgeSolver::solve_arrivals(std::uint32_t place) {
  const auto [unknown, rest] = unknown_arrivals(place);
  if (is_balanced_[place] && (unknown.size() == 1 || rest == 0)) {
    for (const Arrival& arrival : unknown) {
      value(arrival) = std::min(rest, counts_[arrival.from].warps);
    }
    return true;
  }
  return unknown.empty();
}

/// What an edge must carry if warps never diverge at its instruction.
std::uint64_t EdgeSolver::least_departures(const Arrival& arrival) const {
  std::uint64_t rest = counts_[arrival.from].warps;
  for (const std::optional<std::uint64_t>& other : values_[arrival.from]) {
    rest -= std::min(rest, other.value_or(0));
  }
  return rest;
}

/// Settles several unknown edges that meet: each carries the least that it must, and what is left
/// over is shared by how much more each could.
void EdgeSolver::guess_arrivals(std::uint32_t place) {
  auto [unknown, rest] = unknown_arrivals(place);
  // Edges out of a merge come last, since only the others have a lower bound.
  std::stable_partition(unknown.begin(), unknown.end(),
                        [&](const Arrival& arrival) { return values_[arrival.from].size() > 1; });
  for (const Arrival& arrival : unknown) {
    value(arrival) = std::min(rest, least_departures(arrival));
    rest -= *value(arrival);
  }
  if (is_balanced_[place]) {
    share_out(rest, unknown);
  }
}

void EdgeSolver::share_out(std::uint64_t departures, const std::vector<Arrival>& arrivals) {
  // An edge carries each warp once at most, and a taken branch needs a lane whose guard held.
  const auto room = [&](const Arrival& arrival) {
    const ExecutionCount& count = counts_[arrival.from];
    const bool is_taken = arrival.edge + 1 < values_[arrival.from].size();
    const std::uint64_t most = is_taken ? std::min(count.warps, count.enabled_lanes) : count.warps;
    return most - std::min(most, *value(arrival));
  };
  std::uint64_t total_room = 0;
  for (const Arrival& arrival : arrivals) {
    total_room += room(arrival);
  }
  departures = std::min(departures, total_room);
  for (const Arrival& arrival : arrivals) {
    const std::uint64_t own_room = room(arrival);
    if (own_room > 0) {
      const double part = static_cast<double>(own_room) / static_cast<double>(total_room);
      const auto share =
          static_cast<std::uint64_t>(std::llround(part * static_cast<double>(departures)));
      *value(arrival) += share;
      departures -= share;
      total_room -= own_room;
    }
  }
}

EdgeCounts EdgeSolver::solve() {
  std::vector<std::uint32_t> open(listing_.size());
  std::iota(open.begin(), open.end(), 0U);
  const auto solve_place = [&](std::uint32_t place) { return solve_arrivals(place); };
  for (std::erase_if(open, solve_place); !open.empty(); std::erase_if(open, solve_place)) {
    guess_arrivals(open.front());
  }
  EdgeCounts result(listing_.size());
  for (std::uint32_t place = 0; place < listing_.size(); ++place) {
    for (std::size_t edge = 0; edge < values_[place].size(); ++edge) {
      result[place].push_back(values_[place][edge].value_or(least_departures({place, edge})));
    }
  }
  return result;
}

}  // namespace

EdgeCounts count_edges(const Listing& listing, const ExecutionCounts& counts) {
  return EdgeSolver(listing, counts).solve();
}

}  // namespace gpusim::capture
