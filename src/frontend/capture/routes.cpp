#include "capture/routes.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace gpusim::capture {
namespace {

constexpr std::uint32_t kNotALandmark = 0xffffffff;

}  // namespace

Routes::Routes(const Listing& listing, const std::vector<Site>& sites)
    : listing_(listing),
      predecessors_(listing.size() + 1),
      to_return_(listing.size() + 1, kUnreachable),
      edge_target_of_(listing.size() + 1, kNotALandmark),
      tables_(listing.size()) {
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    const bool always_records = sites[place].is_recorded() && !listing.flow[place].conditional;
    costs_.push_back(always_records ? kUnreachable : sites[place].is_unvisited ? kUnlikely : 1);
    link(place, sites[place].is_recorded());
    if (!listing.code.instructions[place].barrier.waits) {
      add_edge_target(place + 1);
    }
  }
  measure_returns();
}

void Routes::link(std::uint32_t place, bool is_recorded) {
  const Flow& flow = listing_.flow[place];
  for (const Edge& edge : flow.edges) {
    if (edge.kind == Edge::Kind::Return) {
      continue;
    }
    predecessors_[edge.target].push_back({place, std::nullopt, edge.kind == Edge::Kind::Call});
    if (flow.kind == Flow::Kind::Transfer || (is_recorded && flow.conditional)) {
      add_edge_target(edge.target);
    }
    if (edge.kind == Edge::Kind::Call) {
      predecessors_[place + 1].push_back({place, edge.target, false});
      add_edge_target(place + 1);
    }
  }
}

void Routes::add_edge_target(std::uint32_t place) {
  if (edge_target_of_[place] == kNotALandmark) {
    edge_target_of_[place] = static_cast<std::uint32_t>(edge_targets_.size());
    edge_targets_.push_back(place);
  }
}

void Routes::measure_returns() {
  Table returns(listing_.size() + 1, kUnreachable);
  for (std::uint32_t place = 0; place < listing_.size(); ++place) {
    const std::vector<Edge>& edges = listing_.flow[place].edges;
    if (!edges.empty() && edges.front().kind == Edge::Kind::Return) {
      returns[place] = costs_[place];
    }
  }
  // Each round resolves one more level of nested calls.
  for (Table earlier; earlier != to_return_;) {
    earlier = std::exchange(to_return_, search(returns, false));
  }
}

Routes::Table Routes::search(Table distances, bool enter_calls) const {
  using Entry = std::pair<Distance, std::uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
  for (std::uint32_t place = 0; place < distances.size(); ++place) {
    if (distances[place] < kUnreachable) {
      nearest.emplace(distances[place], place);
    }
  }
  while (!nearest.empty()) {
    const auto [distance, place] = nearest.top();
    nearest.pop();
    for (const Predecessor& before : predecessors_[place]) {
      const Distance longer =
          distance + costs_[before.place] + (before.callee ? to_return_[*before.callee] : 0);
      if (longer < distances[before.place] && (enter_calls || !before.enters_call)) {
        distances[before.place] = longer;
        nearest.emplace(longer, before.place);
      }
    }
  }
  return distances;
}

const Routes::Table& Routes::table_for(std::uint32_t goal) {
  Table& table = tables_[goal];
  if (table.empty()) {
    Table start(listing_.size() + 1, kUnreachable);
    start[goal] = 0;
    const Table distances = search(std::move(start), true);
    for (const std::uint32_t place : edge_targets_) {
      table.push_back(distances[place]);
    }
  }
  return table;
}

Routes::Distance Routes::distance(std::uint32_t from, const Edge& edge, const CallStack& stack,
                                  std::uint32_t goal) {
  const Table& table = table_for(goal);
  Distance best = kUnreachable;
  Distance travelled = 0;
  const auto try_from = [&](std::uint32_t place) {
    best = std::min(best, travelled + table[edge_target_of_[place]]);
    travelled = std::min(kUnreachable, travelled + to_return_[place]);
  };
  if (edge.kind != Edge::Kind::Return) {
    try_from(edge.target);
  }
  if (edge.kind == Edge::Kind::Call) {
    try_from(from + 1);
  }
  std::for_each(stack.rbegin(), stack.rend(), try_from);
  return best;
}

}  // namespace gpusim::capture
