#include "capture/warp_walker.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace gpusim::capture {
namespace {

/// After this many detours with no record reached, lanes that were being kept together each take
/// their own shortest way. Since counts run out too, every walk ends.
constexpr std::uint32_t kMostDetours = 8;
constexpr std::size_t kStepsInBatch = 4096;

}  // namespace

WarpWalker::WarpWalker(const Listing& listing, const std::vector<Site>& sites,
                       const ExecutionCounts& counts)
    : listing_(listing),
      sites_(sites),
      next_stop_(listing.size() + 1, listing.size()),
      chooser_(listing, sites, counts) {
  for (std::uint32_t place = listing.size(); place-- > 0;) {
    const bool stops = listing.flow[place].kind != Flow::Kind::Plain ||
                       sites[place].is_recorded() || sites[place].is_disabled;
    next_stop_[place] = stops ? place : next_stop_[place + 1];
  }
}

void WarpWalker::walk(std::span<const Record> records, const StepSink& sink) {
  pending_.reset(records);
  sink_ = &sink;
  regions_begun_ = 0;
  groups_.assign(1, {});
  for (const Record& record : records) {
    groups_[0].lanes |= record.mask;
  }
  while (pending_.next_for(kAllLanes) != nullptr) {
    const auto earliest = std::ranges::min_element(groups_, {}, [&](const Group& group) {
      const bool runs = group.state == Group::State::Running;
      return std::pair(!runs, runs ? pending_.next_for(group.lanes) : nullptr);
    });
    if (earliest != groups_.end() && earliest->state == Group::State::Running) {
      Group group = std::move(*earliest);
      groups_.erase(earliest);
      run(std::move(group));
    } else if (!wake_at_record() && !wake_at_region_end()) {
      resync();
    }
  }
  hand_over_steps();
}

void WarpWalker::hand_over_steps() {
  (*sink_)(steps_);
  steps_.clear();
}

void WarpWalker::run(Group group) {
  while (group.lanes != 0 && group.state == Group::State::Running) {
    const std::uint32_t stop = next_stop_[group.place];
    emit(group.place, stop - group.place, group.lanes);
    group.place = stop;
    if (stop == listing_.size()) {
      group.state = Group::State::Lost;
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
    execute_recorded(group);
    return;
  }
  if (flow.kind == Flow::Kind::Exit && !flow.conditional) {
    group.state = Group::State::Lost;
    return;
  }
  emit(group.place, 1, site.is_disabled ? 0 : group.lanes);
  if (flow.kind == Flow::Kind::Transfer) {
    execute_transfer(group);
    return;
  }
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

void WarpWalker::execute_recorded(Group& group) {
  const Flow& flow = listing_.flow[group.place];
  const Record* record = pending_.next_for(group.lanes);
  if (record != nullptr && record->place != group.place && flow.kind == Flow::Kind::Exit) {
    // Lanes that exit wait for no others, so their record can come after those of lanes that stay.
    const std::span<const LaneTarget> targets = pending_.targets(group.lanes);
    const auto leaving = std::ranges::find(targets, group.place, &LaneTarget::goal);
    record = leaving == targets.end() ? record : pending_.next_for(leaving->lanes);
  }
  if (record == nullptr) {
    group.lanes = 0;
  } else if (record->place == group.place && (record->mask & ~group.lanes) != 0) {
    group.state = Group::State::AwaitsLanes;
  } else if (record->place == group.place) {
    consume(group, *record);
  } else if (flow.conditional) {
    emit(group.place++, 1, 0);
  } else {
    split_off(group, record->mask & group.lanes, Group::State::Lost);
  }
}

void WarpWalker::consume(Group& group, const Record& record) {
  const Flow& flow = listing_.flow[group.place];
  steps_.push_back({group.place, 1, record.mask, &record});
  pending_.consume(record);
  group.detours = 0;
  LaneMask others = group.lanes & ~record.mask;
  // A generic access leaves a record for each space that it reaches.
  for (const Record* next = nullptr; (next = pending_.next_for(others)) != nullptr;) {
    if (next->place != group.place || next->kind() == record.kind() ||
        (next->mask & ~others) != 0) {
      break;
    }
    steps_.push_back({group.place, 1, next->mask, next});
    pending_.consume(*next);
    others &= ~next->mask;
  }
  if (flow.kind == Flow::Kind::Exit) {
    group.lanes = others;
    group.place += flow.conditional ? 1 : 0;
    return;
  }
  if (!flow.conditional) {
    split_off(group, others, Group::State::Running);
  }
  ++group.place;
}

void WarpWalker::execute_transfer(Group& group) {
  const std::vector<Edge>& edges = listing_.flow[group.place].edges;
  const BranchChooser::Choice& choice = chooser_.choose(
      group.place, group.stack, pending_.targets(group.lanes), group.detours >= kMostDetours);
  group.detours += choice.is_detour ? 1 : 0;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const LaneMask lanes = choice.lanes_by_edge[edge];
    if (lanes == group.lanes) {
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
  if (count == 0) {
    return;
  }
  if (!steps_.empty()) {
    Step& last = steps_.back();
    if (last.record == nullptr && last.mask == mask && last.first + last.count == first) {
      last.count += count;
      return;
    }
  }
  if (steps_.size() >= kStepsInBatch) {
    hand_over_steps();
  }
  steps_.push_back({first, count, mask, nullptr});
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
  ++resyncs_;
  const Record& record = *pending_.next_for(kAllLanes);
  Group arrived;
  for (Group& group : groups_) {
    if ((group.lanes & record.mask) != 0) {
      arrived = group;
      group.lanes &= ~record.mask;
    }
  }
  std::erase_if(groups_, [](const Group& group) { return group.lanes == 0; });
  arrived.lanes = record.mask;
  arrived.place = record.place;
  arrived.state = Group::State::Running;
  groups_.push_back(std::move(arrived));
}

}  // namespace gpusim::capture
