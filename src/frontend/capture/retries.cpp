#include "capture/retries.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <optional>
#include <utility>

namespace gpusim::capture {
namespace {

using Places = std::set<std::uint32_t>;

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

/// The first looks on the ways from `start`. Nothing if any way has work before one.
std::optional<Places> looks_before_work(const SlicedCode& code, const std::vector<Site>& sites,
                                        std::uint32_t start, std::optional<Register> known_false) {
  using State = std::pair<std::uint32_t, std::optional<Register>>;
  Places looks;
  std::set<State> seen;
  for (std::vector<State> pending{{start, known_false}}; !pending.empty();) {
    auto [place, failed] = pending.back();
    pending.pop_back();
    if (place >= sites.size() || !seen.emplace(place, failed).second) {
      continue;
    }
    const Dataflow& dataflow = code.dataflow[place];
    if (dataflow.is_look) {
      looks.insert(place);
      continue;
    }
    const std::span<const Edge> edges = open_edges(code, place, failed);
    const bool works =
        (sites[place].is_watched || dataflow.hopper_operation != Operation::Compute) &&
        value_of(code.ops[place].guard, failed) != false;
    if (works || std::ranges::count(edges, Edge::Kind::Return, &Edge::kind) > 0) {
      return std::nullopt;
    }
    if (std::ranges::count(dataflow.results, failed) > 0) {
      failed.reset();
    }
    for (const Edge& edge : edges) {
      pending.emplace_back(edge.target, failed);
    }
  }
  return looks;
}

std::optional<Places> looks_after_failure(const SlicedCode& code, const std::vector<Site>& sites,
                                          std::uint32_t look) {
  return looks_before_work(code, sites, look + 1, register_of(code.ops[look].flags[0]));
}

/// Follows a look's result through the registers, to the instructions that it decides.
class ResultTracker {
 public:
  ResultTracker(const SlicedCode& code, const std::vector<Site>& sites, std::uint32_t look)
      : code_(code), sites_(sites), look_(look) {}

  Places find_retries() {
    reach(look_ + 1, State().set(register_of(code_.ops[look_].flags[0])));
    while (!pending_.empty()) {
      if (!visit(pending_.extract(pending_.begin()).value())) {
        return {};
      }
    }
    return retries_;
  }

 private:
  /// The registers that depend on the result, and then these two.
  using State = std::bitset<kRegisterCount + 2>;
  static constexpr std::size_t kHasStalled = kRegisterCount;
  static constexpr std::size_t kHasWorkedSince = kRegisterCount + 1;

  void reach(std::uint32_t place, const State& state) {
    State& known = states_[place];
    if (place < sites_.size() && (state << 2).any() && (state & ~known).any()) {
      known |= state;
      pending_.insert(place);
    }
  }

  /// False if the result is used here for more than a retry.
  bool visit(std::uint32_t place) {
    State state = states_[place];
    const Dataflow& dataflow = code_.dataflow[place];
    const Flow& flow = code_.listing.flow[place];
    const bool uses = std::ranges::any_of(code_.instruction(place).sources,
                                          [&](const Operand& each) { return state[each.first]; });
    if (uses && (dataflow.is_look || flow.kind == Flow::Kind::Transfer)) {
      return !state[kHasWorkedSince] && add_retries_from(place);
    }
    if (uses && (sites_[place].is_watched || dataflow.hopper_operation != Operation::Compute)) {
      return false;
    }
    note_stall(place, state);
    for (const Register number : dataflow.results) {
      state[number] = uses || (state[number] && flow.conditional && !dataflow.is_look);
    }
    for (const Edge& edge : flow.edges) {
      if (edge.kind != Edge::Kind::Return) {
        reach(edge.kind == Edge::Kind::Call ? place + 1 : edge.target, state);
      }
    }
    return true;
  }

  /// The warp stalls at the first instruction that waits for the look's dependence counter.
  void note_stall(std::uint32_t place, State& state) const {
    const Instruction& instruction = code_.instruction(place);
    const std::optional<ControlFields>& first = code_.instruction(look_).control;
    if (!first || !instruction.control ||
        (instruction.control->wait_mask >> first->write_counter & 1) != 0) {
      state.set(kHasStalled);
    }
    const Dataflow& dataflow = code_.dataflow[place];
    const bool may_release_others =
        instruction.operation == Operation::Barrier ||
        (!dataflow.is_look && dataflow.hopper_operation != Operation::WarpgroupMma &&
         usual_address_sets(dataflow.hopper_operation) > 0);
    if (state[kHasStalled] && may_release_others) {
      state.set(kHasWorkedSince);
    }
  }

  bool add_retries_from(std::uint32_t user) {
    std::vector<std::optional<Places>> found;
    if (code_.dataflow[user].is_look) {
      found.emplace_back(Places{user});
    } else {
      for (const Edge& edge : code_.listing.flow[user].edges) {
        found.push_back(looks_before_work(code_, sites_, edge.target, std::nullopt));
      }
    }
    const bool leads_to_look =
        std::ranges::count(found, std::optional<Places>()) < std::ssize(found);
    while (!found.empty()) {
      const Places looks = found.back().value_or(Places());
      found.pop_back();
      for (const std::uint32_t retry : looks) {
        if (retries_.insert(retry).second) {
          found.push_back(looks_after_failure(code_, sites_, retry));
        }
      }
    }
    return leads_to_look;
  }

  const SlicedCode& code_;
  const std::vector<Site>& sites_;
  std::uint32_t look_;
  std::map<std::uint32_t, State> states_;
  Places pending_;
  Places retries_;
};

}  // namespace

bool is_spin(const SlicedCode& code, const std::vector<Site>& sites, std::uint32_t look) {
  return looks_after_failure(code, sites, look).has_value();
}

std::set<std::uint32_t> retries_of(const SlicedCode& code, const std::vector<Site>& sites,
                                   std::uint32_t look) {
  return ResultTracker(code, sites, look).find_retries();
}

}  // namespace gpusim::capture
