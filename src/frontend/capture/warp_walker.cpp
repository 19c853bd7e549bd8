#include "capture/warp_walker.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace gpusim::capture {
namespace {

/// What is left of the longest silence once it has been exceeded, so that no other warp takes as
/// long to go astray.
constexpr std::uint64_t kSilenceAfterOverrun = 1 << 14;

bool is_as_likely(Routes::Distance distance, Routes::Distance shortest) {
  return distance / Routes::kUnlikely == shortest / Routes::kUnlikely;
}

}  // namespace

WarpWalker::WarpWalker(const SlicedCode& code, const std::vector<Site>& sites,
                       SliceExecutor& executor, StepWriter& writer, HopperWriter& hopper,
                       BarrierArrivals& arrivals, std::uint64_t most_instructions)
    : code_(code),
      listing_(code.listing),
      sites_(sites),
      executor_(executor),
      writer_(writer),
      hopper_(hopper),
      arrivals_(arrivals),
      next_stop_(listing_.size() + 1, listing_.size()),
      routes_(listing_, sites),
      polling_(code),
      longest_silence_(most_instructions),
      looks_(code, sites, hopper, pending_) {
  for (std::uint32_t place = listing_.size(); place-- > 0;) {
    const Flow& flow = listing_.flow[place];
    const Site& site = sites[place];
    const bool stops = flow.kind != Flow::Kind::Plain || site.is_recorded() ||
                       (flow.conditional && (site.is_watched || site.is_spill)) ||
                       code.has_computed_address(place) || !code.instruction(place).barrier.waits ||
                       code.dataflow[place].hopper_operation != Operation::Compute;
    next_stop_[place] = stops ? place : next_stop_[place + 1];
  }
}

void WarpWalker::walk(WarpId warp, std::span<const Record> records) {
  pending_.reset(polling_.apply(records));
  doubts_.cut_polls = polling_.removed() > 0;
  executor_.start_warp(warp);
  writer_.start_warp(warp);
  regions_begun_ = live_ = astray_ = 0;
  silence_ = 0;
  looks_.start_warp();
  arrivals_.start_warp();
  for (const Record& record : records) {
    live_ |= record.mask;
  }
  groups_.assign(1, {.lanes = live_});
  while (pending_.next_for(kAllLanes) != nullptr) {
    const auto earliest = std::ranges::min_element(groups_, {}, [&](const Group& group) {
      const bool runs = group.state == Group::State::Running;
      return std::tuple(!runs, runs && is_at_look(group),
                        runs ? pending_.next_for(group.lanes) : nullptr);
    });
    if (earliest != groups_.end() && earliest->state == Group::State::Running) {
      Group group = std::move(*earliest);
      groups_.erase(earliest);
      run(std::move(group));
    } else if (!wake_at_record() && !wake_at_region_end()) {
      resync();
    }
  }
}

bool WarpWalker::is_at_look(const Group& group) const {
  return group.place < listing_.size() && code_.dataflow[group.place].is_look;
}

/// A wait stops the whole warp in the model, and other lanes may be the ones to end it. So groups
/// yield at each look at an mbarrier, and pass those last, in the order of their records.
void WarpWalker::run(Group group) {
  if (is_at_look(group)) {
    execute_look(group);
  }
  while (group.lanes != 0 && group.state == Group::State::Running) {
    const std::uint32_t stop = next_stop_[group.place];
    emit(group.place, stop - group.place, group.lanes);
    group.place = stop;
    if (stop == listing_.size()) {
      group.state = Group::State::Lost;
    } else if (is_at_look(group)) {
      break;
    } else {
      execute(group);
    }
  }
  if (group.lanes != 0) {
    groups_.push_back(std::move(group));
  }
}

void WarpWalker::execute(Group& group) {
  const Flow& flow = listing_.flow[group.place];
  const Site& site = sites_[group.place];
  if (site.is_recorded()) {
    flow.conditional ? execute_guarded(group) : execute_recorded(group);
    return;
  }
  if (flow.kind == Flow::Kind::Exit && !flow.conditional) {
    group.state = Group::State::Lost;
    return;
  }
  if (flow.kind == Flow::Kind::Transfer) {
    emit(group.place, 1, group.lanes);
    execute_transfer(group);
    return;
  }
  execute_unrecorded(group.place, group.lanes);
  ++group.place;
  if (flow.kind == Flow::Kind::BeginRegion) {
    group.regions[flow.region] = ++regions_begun_;
  } else if (flow.kind == Flow::Kind::EndRegion && !groups_.empty()) {
    group.state = Group::State::AwaitsRegion;
    group.depth = std::uint64_t{group.regions[flow.region]} * 2;
  } else if (flow.kind == Flow::Kind::Synchronize && !groups_.empty()) {
    // This instruction names no convergence barrier, so it counts as nested in the latest one.
    group.state = Group::State::AwaitsRegion;
    group.depth = std::uint64_t{std::ranges::max(group.regions)} * 2 + 1;
  }
}

void WarpWalker::execute_look(Group& group) {
  const std::uint32_t place = group.place;
  const Outcome guard = executor_.enabled(place, group.lanes);
  const auto match = looks_.match(place, group.lanes, guard, astray_);
  if (!match) {
    group.state = Group::State::AwaitsLanes;
    return;
  }
  const LaneMask looking = guard.taking | match->successes;
  hopper_.write_look(place, looking, match->successes, match->records);
  executor_.run_look(place, looking | (group.lanes & ~guard.known), match->successes);
  for (const Record* record : match->records) {
    reach(*record);
  }
  ++group.place;
}

void WarpWalker::execute_hopper(std::uint32_t place, LaneMask lanes) {
  if (const Record* next = pending_.next_for(lanes)) {
    hopper_.write(place, lanes, executor_.enabled(place, lanes), *next);
  }
  executor_.run(place, place + 1, lanes);
}

void WarpWalker::execute_recorded(Group& group) {
  const Record* record = pending_.next_for(group.lanes);
  if (record != nullptr && record->place != group.place &&
      listing_.flow[group.place].kind == Flow::Kind::Exit) {
    const Record* leaving = record_due(group, {});
    record = leaving == nullptr ? record : leaving;
  }
  if (record == nullptr) {
    group.lanes = 0;
  } else if (record->place == group.place) {
    consume(group, *record, 0);
  } else {
    split_off(group, record->mask & group.lanes, Group::State::Lost);
  }
}

void WarpWalker::execute_guarded(Group& group) {
  if (pending_.next_for(group.lanes) == nullptr) {
    group.lanes = 0;
    return;
  }
  const Outcome outcome = executor_.enabled(group.place, group.lanes & ~astray_);
  if (const Record* record = record_due(group, outcome)) {
    consume(group, *record, outcome.taking);
    return;
  }
  doubts_.contradictions += outcome.taking != 0 ? 1 : 0;
  executor_.pass(group.place, group.lanes);
  writer_.write_run(group.place++, 1, 0);
}

/// The record that the group's lanes left here this time; null if they left none.
const Record* WarpWalker::record_due(const Group& group, const Outcome& outcome) {
  const Flow& flow = listing_.flow[group.place];
  const Record* record = pending_.next_for(outcome.taking != 0 ? outcome.taking : group.lanes);
  if (record != nullptr && record->place != group.place &&
      (flow.kind == Flow::Kind::Exit || outcome.taking != 0)) {
    // Lanes that exit wait for no others, so their record can come after those of lanes that stay.
    record = pending_.next_for(bound_for(group.place, group.lanes));
  }
  if (record == nullptr || record->place != group.place) {
    return nullptr;
  }
  if ((record->mask & outcome.known & ~outcome.taking) == 0) {
    return record;
  }
  const bool belongs_to_later_trip = (record->mask & outcome.taking) == 0 && !flow.edges.empty() &&
                                     routes_.distance(group.place, flow.edges.back(), group.stack,
                                                      group.place) < Routes::kUnreachable;
  doubts_.contradictions += belongs_to_later_trip ? 0 : 1;
  return belongs_to_later_trip ? nullptr : record;
}

/// `due` are the lanes whose guard is known to hold.
void WarpWalker::consume(Group& group, const Record& record, LaneMask due) {
  if ((record.mask & ~group.lanes) != 0) {
    group.state = Group::State::AwaitsLanes;
    return;
  }
  const Flow& flow = listing_.flow[group.place];
  write(record);
  LaneMask others = group.lanes & ~record.mask;
  // A generic access leaves a record for each space that it reaches.
  for (const Record* next = nullptr; (next = pending_.next_for(others)) != nullptr;) {
    if (next->place != group.place || next->kind() == record.kind() ||
        (next->mask & ~others) != 0) {
      break;
    }
    write(*next);
    others &= ~next->mask;
  }
  if (flow.kind == Flow::Kind::Exit) {
    live_ &= others | ~group.lanes;
    group.lanes = others;
    group.place += flow.conditional ? 1 : 0;
    return;
  }
  // On the hardware, these came here apart.
  const LaneMask apart = flow.conditional ? bound_for(group.place, others & due) : others;
  split_off(group, apart, Group::State::Running);
  executor_.pass(group.place++, others & ~apart);
}

/// Those of the lanes whose next record is at that instruction.
LaneMask WarpWalker::bound_for(std::uint32_t place, LaneMask lanes) {
  LaneMask bound = 0;
  for (const LaneTarget& target : pending_.targets(lanes)) {
    bound |= target.goal == place ? target.lanes : 0;
  }
  return bound;
}

void WarpWalker::write(const Record& record) {
  const bool is_hopper = code_.dataflow[record.place].hopper_operation == Operation::Mbarrier;
  is_hopper ? hopper_.write(record) : writer_.write_record(record);
  if (record.kind() == record::Kind::Barrier) {
    arrivals_.wait(record);
  }
  polling_.was_repeated(record) ? executor_.run_stale(record) : executor_.run(record);
  reach(record);
}

void WarpWalker::reach(const Record& record) {
  pending_.consume(record);
  looks_.pass(record);
  astray_ &= ~record.mask;
  silence_ = 0;
}

void WarpWalker::execute_unrecorded(std::uint32_t place, LaneMask lanes) {
  if (code_.dataflow[place].hopper_operation != Operation::Compute) {
    execute_hopper(place, lanes);
    return;
  }
  if (!code_.instruction(place).barrier.waits) {
    execute_arrival(place, lanes);
    return;
  }
  const Site& site = sites_[place];
  const bool is_computed = code_.has_computed_address(place);
  if (!site.is_watched && !site.is_spill && !is_computed) {
    emit(place, 1, lanes);
    return;
  }
  const Outcome outcome = executor_.enabled(place, lanes);
  if (site.is_watched) {
    doubts_.contradictions += (outcome.taking & ~astray_) != 0 ? 1 : 0;
    executor_.pass(place, lanes);
    writer_.write_run(place, 1, 0);
    return;
  }
  const LaneMask mask = outcome.taking | (lanes & ~outcome.known);
  bool is_known = outcome.known == lanes;
  if (is_computed) {
    is_known &= writer_.write_computed(place, mask, executor_.locate(place, mask));
  } else {
    writer_.write_run(place, 1, mask);
  }
  if (!is_known) {
    ++doubts_.assumed_accesses[place];
  }
  executor_.run(place, place + 1, lanes);
}

void WarpWalker::execute_arrival(std::uint32_t place, LaneMask lanes) {
  const Outcome guard = executor_.enabled(place, lanes);
  const LaneMask mask = guard.taking | (lanes & ~guard.known);
  std::optional<BarrierFields> barrier;
  if (const Record* next = pending_.next_for(mask)) {
    BarrierUse use = executor_.arrival(place, mask);
    use.has_happened = guard.taking != 0;
    barrier = arrivals_.arrive(place, *next, use);
  }
  barrier ? writer_.write_arrival(place, mask, *barrier) : writer_.write_run(place, 1, 0);
}

void WarpWalker::execute_transfer(Group& group) {
  const std::vector<Edge>& edges = listing_.flow[group.place].edges;
  if (silence_ > longest_silence_ && (group.lanes & ~astray_) != 0) {
    contradict(group.lanes);
    longest_silence_ = std::min(longest_silence_, kSilenceAfterOverrun);
  }
  lanes_by_edge_.resize(edges.size());
  const Outcome outcome = executor_.choose_edges(group.place, group.lanes, live_, lanes_by_edge_);
  LaneMask with_records = 0;
  for (const LaneTarget& target : pending_.targets(group.lanes)) {
    route(group, target, outcome);
    with_records |= target.lanes;
  }
  group.lanes = with_records;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const LaneMask lanes = lanes_by_edge_[edge] & group.lanes;
    if (lanes != 0 && lanes == group.lanes) {
      follow(group, edges[edge]);
      return;
    }
    if (lanes != 0) {
      split_off(group, lanes, Group::State::Running);
      follow(groups_.back(), edges[edge]);
    }
  }
  group.state = Group::State::Lost;
}

/// Leaves each of the target's lanes on an edge that leads to its record, if there is any.
void WarpWalker::route(const Group& group, const LaneTarget& target, const Outcome& outcome) {
  const std::vector<Edge>& edges = listing_.flow[group.place].edges;
  const auto distance_by = [&](const Edge& edge) {
    return routes_.distance(group.place, edge, group.stack, target.goal);
  };
  LaneMask undecided = target.lanes;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const LaneMask lanes = lanes_by_edge_[edge] & target.lanes & ~astray_;
    if (lanes != 0 && distance_by(edges[edge]) < Routes::kUnreachable) {
      undecided &= ~lanes;
    } else if (lanes != 0 && !code_.ops[group.place].has("DIV")) {
      // Whether a warp is diverged is up to the hardware, so there the records contradict nothing.
      contradict(lanes);
    }
  }
  if (undecided == 0 || edges.empty()) {
    return;
  }
  distances_.resize(edges.size());
  std::ranges::transform(edges, distances_.begin(), distance_by);
  const Routes::Distance shortest = std::ranges::min(distances_);
  for (LaneMask& lanes : lanes_by_edge_) {
    lanes &= ~undecided;
  }
  if (shortest >= Routes::kUnreachable) {
    return;
  }
  const auto is_likely = [&](Routes::Distance each) { return is_as_likely(each, shortest); };
  if (std::ranges::count_if(distances_, is_likely) > 1) {
    ++((undecided & ~outcome.known) != 0 ? doubts_.choices[outcome.origin]
                                         : doubts_.choices_astray);
    doubts_.guessed_branches.insert(group.place);
    narrow_by_arrivals(group, *pending_.next_for(undecided));
  }
  lanes_by_edge_[std::ranges::min_element(distances_) - distances_.begin()] |= undecided;
}

/// Where only some of the likely edges lead through a BAR.ARV to the record, it leaves the
/// distances of those or of the others.
void WarpWalker::narrow_by_arrivals(const Group& group, const Record& next) {
  const std::vector<Edge>& edges = listing_.flow[group.place].edges;
  const Routes::Distance shortest = std::ranges::min(distances_);
  for (const std::uint32_t arrival : arrivals_.places()) {
    const Routes::Distance onward =
        routes_.distance(arrival, {Edge::Kind::Jump, arrival + 1}, group.stack, next.place);
    std::vector<Routes::Distance> through(edges.size(), Routes::kUnreachable);
    std::vector<Routes::Distance> around = through;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      const Routes::Distance by_arrival =
          routes_.distance(group.place, edges[edge], group.stack, arrival) + onward;
      if (is_as_likely(distances_[edge], shortest)) {
        (is_as_likely(by_arrival, shortest) ? through : around)[edge] = distances_[edge];
      }
    }
    if (std::max(std::ranges::min(through), std::ranges::min(around)) < Routes::kUnreachable) {
      distances_ = arrivals_.leads_to(arrival, next) ? through : around;
    }
  }
}

void WarpWalker::contradict(LaneMask lanes) {
  ++doubts_.contradictions;
  astray_ |= lanes;
}

void WarpWalker::follow(Group& group, const Edge& edge) {
  if (edge.kind == Edge::Kind::Call) {
    group.stack.push_back(group.place + 1);
  }
  if (edge.kind == Edge::Kind::Return) {
    group.place = group.stack.back();
    group.stack.pop_back();
  } else {
    group.place = edge.target;
  }
}

void WarpWalker::split_off(Group& group, LaneMask lanes, Group::State state) {
  if (lanes != 0) {
    Group& parted = groups_.emplace_back(group);
    parted.lanes = lanes;
    parted.state = state;
    group.lanes &= ~lanes;
  }
}

void WarpWalker::emit(std::uint32_t first, std::uint32_t count, LaneMask mask) {
  executor_.run(first, first + count, mask);
  writer_.write_run(first, count, mask);
  silence_ += count;
}

/// Joins groups that a record shows to have run an instruction together.
bool WarpWalker::wake_at_record() {
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    const Group& group = groups_[index];
    const auto waits_with = [&](const Group& other) {
      return &other != &group && other.state == group.state && other.place == group.place;
    };
    if (group.state == Group::State::AwaitsLanes && std::ranges::any_of(groups_, waits_with)) {
      merge_into(index);
      return true;
    }
  }
  return false;
}

bool WarpWalker::wake_at_region_end() {
  const auto innermost = std::ranges::max_element(groups_, {}, [](const Group& group) {
    return std::tuple(group.state == Group::State::AwaitsRegion, group.depth, ~group.place);
  });
  if (innermost == groups_.end() || innermost->state != Group::State::AwaitsRegion) {
    return false;
  }
  merge_into(innermost - groups_.begin());
  return true;
}

/// Resumes a waiting group, merged with all groups that wait for the same thing.
void WarpWalker::merge_into(std::size_t index) {
  Group merged = groups_[index];
  const bool at_bsync = merged.state == Group::State::AwaitsRegion && merged.depth % 2 == 0;
  std::erase_if(groups_, [&](const Group& other) {
    const bool joins = other.state == merged.state && other.place == merged.place &&
                       (!at_bsync || other.depth == merged.depth);
    merged.lanes |= joins ? other.lanes : 0;
    return joins;
  });
  merged.state = Group::State::Running;
  groups_.push_back(std::move(merged));
}

/// Puts the lanes of the earliest record at its instruction, when nothing else can move.
void WarpWalker::resync() {
  ++doubts_.resyncs;
  const Record& record = *pending_.next_for(kAllLanes);
  Group arrived;
  for (Group& group : groups_) {
    if ((group.lanes & record.mask) != 0) {
      arrived = group;
      group.lanes &= ~record.mask;
    }
  }
  std::erase_if(groups_, [](const Group& group) { return group.lanes == 0; });
  astray_ |= record.mask;
  arrived.lanes = record.mask;
  arrived.place = record.place;
  arrived.state = Group::State::Running;
  groups_.push_back(std::move(arrived));
}

}  // namespace gpusim::capture
