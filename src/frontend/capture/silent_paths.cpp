#include "capture/silent_paths.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace gpusim::capture {
namespace {

/// The value of a guard or a condition, if it is constant or is the predicate `known_false`.
std::optional<bool> value_of(const sass::Value& predicate, std::optional<Register> known_false) {
  if (predicate.index % sass::kUniformPredicates == sass::kTruePredicate) {
    return !predicate.inverted;
  }
  return register_of(predicate) == known_false ? std::optional(predicate.inverted) : std::nullopt;
}

/// The edges that lanes may take from an instruction, given a predicate that is false.
std::span<const Edge> open_edges(const SlicedCode& code, std::uint32_t place,
                                 std::optional<Register> known_false) {
  const Flow& flow = code.listing.flow[place];
  const sass::Op& op = code.ops[place];
  const std::span<const Edge> edges = flow.edges;
  if (flow.kind != Flow::Kind::Transfer || edges.size() != 2 || op.has("DIV") || op.has("CONV")) {
    return edges;
  }
  const std::optional<bool> guard = value_of(op.guard, known_false);
  const std::optional<bool> condition = value_of(op.conditions[0], known_false);
  if (guard == false || condition == false) {
    return edges.last(1);
  }
  return guard && condition ? edges.first(1) : edges;
}

/// The first copies and products that can be reached from `start` before any record.
std::set<std::uint32_t> first_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                                          std::uint32_t start) {
  std::set<std::uint32_t> work;
  std::set<std::uint32_t> seen;
  for (std::vector<std::uint32_t> pending{start}; !pending.empty();) {
    const std::uint32_t place = pending.back();
    pending.pop_back();
    if (place >= sites.size() || !seen.insert(place).second) {
      continue;
    }
    const Flow& flow = code.listing.flow[place];
    if (code.dataflow[place].is_silent_work()) {
      work.insert(place);
    } else if (!sites[place].is_watched || flow.conditional) {
      for (const Edge& edge : flow.edges) {
        if (edge.kind != Edge::Kind::Return) {
          pending.push_back(edge.kind == Edge::Kind::Call ? place + 1 : edge.target);
        }
      }
    }
  }
  return work;
}

}  // namespace

bool is_spin(const SlicedCode& code, const std::vector<Site>& sites, std::uint32_t look) {
  using State = std::pair<std::uint32_t, std::optional<Register>>;
  std::set<State> seen;
  for (std::vector<State> pending{{look + 1, register_of(code.ops[look].flags[0])}};
       !pending.empty();) {
    auto [place, failed] = pending.back();
    pending.pop_back();
    if (place >= sites.size() || code.dataflow[place].is_look ||
        !seen.emplace(place, failed).second) {
      continue;
    }
    const Dataflow& dataflow = code.dataflow[place];
    if ((sites[place].is_watched || dataflow.hopper_operation != Operation::Compute) &&
        value_of(code.ops[place].guard, failed) != false) {
      return false;
    }
    const std::span<const Edge> edges = open_edges(code, place, failed);
    if (std::ranges::count(dataflow.results, failed) > 0) {
      failed.reset();
    }
    for (const Edge& edge : edges) {
      if (edge.kind == Edge::Kind::Return) {
        return false;
      }
      pending.emplace_back(edge.target, failed);
    }
  }
  return true;
}

bool decides_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                         std::uint32_t branch) {
  std::set<std::set<std::uint32_t>> outcomes;
  for (const Edge& edge : code.listing.flow[branch].edges) {
    if (edge.kind == Edge::Kind::Jump) {
      outcomes.insert(first_silent_work(code, sites, edge.target));
    }
  }
  return outcomes.size() > 1;
}

}  // namespace gpusim::capture
