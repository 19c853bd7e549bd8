// The part of MachineWarp in which lanes part at branches, wait for each other, and meet again.

#include <fmt/core.h>

#include "emulate/machine/machine_warp.hpp"
#include "executor/control.hpp"
#include "executor/joint.hpp"

namespace gpusim::ptx {
namespace {

/// A longer loop than this, in instructions, may only seem to wait, and so finishes its turn.
constexpr std::uint32_t kLongestWaitingLoop = 64;
/// Any loop lets the other lanes and warps run after this many instructions, in case it does wait.
constexpr Word kLongestTurn = 1 << 16;
/// After this many turns of polling, lanes that wait at a BSYNC for the polling ones go on without
/// them, since they may hold the lock. A GPU's YIELD does the same.
constexpr unsigned kTurnsBeforeParting = 2;
/// At a grid-wide barrier one lane polls for some turns, and the rest should wait for it.
constexpr unsigned kTurnsBeforePartingInGrid = 64;

template <typename Values>
LaneMask lanes_like_the_first(const Values& values, LaneMask lanes) {
  const auto first = values[lowest_bit(lanes)];
  return lanes & sass::lanes_where([first](auto value) { return value == first; }, values);
}

}  // namespace

/// No group can run. Those at a BSYNC give way first, as it is only there for speed, though not to
/// lanes that are blocked.
std::optional<Pause> MachineWarp::unblock() {
  if (groups_.any(GroupState::Blocked)) {
    if (wake_blocked()) {
      return std::nullopt;
    }
    if (!groups_.any(GroupState::Yielded)) {
      return Pause::Blocked;
    }
  }
  const bool polling = groups_.any(GroupState::Yielded);
  const unsigned patience =
      block_.grid.workspace != 0 ? kTurnsBeforePartingInGrid : kTurnsBeforeParting;
  if (groups_.any(GroupState::AtRegionEnd) && (!polling || fruitless_turns_ >= patience)) {
    fruitless_turns_ = 0;
    leave_regions();
    return std::nullopt;
  }
  if (polling) {
    for (const LaneGroup& group : groups_.take_all(GroupState::Yielded)) {
      groups_.add({group.lanes, group.place});
    }
    return std::exchange(has_long_turn_, false) ? Pause::LongTurn : Pause::Polling;
  }
  for (const LaneGroup& group : groups_.all()) {
    if (group.state == GroupState::AtWarpBarrier) {
      space_.place = group.place;
      throw Fault(lowest_bit(group.lanes),
                  fmt::format("waits for ever for the lanes of the mask {:#x}", group.awaited),
                  Fault::Kind::Hang);
    }
  }
  arrive();
  return Pause::Barrier;
}

/// The lanes that stay run first, and then those of each target. The instruction issues once for
/// each target.
bool MachineWarp::transfer(const sass::Op& op, LaneGroup& group) {
  LaneMask taking = sass::taking_lanes(op, registers_, group.lanes, groups_.live());
  const LaneGroup staying{group.lanes & ~taking, group.place + 1};
  if (taking == 0) {
    group = staying;
    return true;
  }
  space_.cycles += block_.grid.pace.taken_branch;
  const sass::WideRow targets = sass::targets_of(op, registers_);
  while (taking != 0) {
    const LaneMask lanes =
        op.source_count == 1 && op.sources[0].kind == sass::Value::Kind::Immediate
            ? taking
            : lanes_like_the_first(targets, taking);
    const LaneGroup moved = follow(op, lanes, targets[lowest_bit(lanes)]);
    if (lanes == group.lanes && moved.state == GroupState::Ready) {
      group = moved;
      return true;
    }
    groups_.add(moved);
    taking &= ~lanes;
    issue(group.place, taking);
  }
  groups_.add(staying);
  return false;
}

LaneGroup MachineWarp::follow(const sass::Op& op, LaneMask lanes, Address target) {
  if (target >= kFirstFunction) {
    // After separate compilation, a pointer names a function that is linked in behind the kernel.
    const auto entry = launch_.listing.labels.find(launch_.image.function_at(target));
    target = entry == launch_.listing.labels.end() ? target : entry->second * kInstructionBytes;
  }
  if (target / kInstructionBytes >= launch_.listing.size() || target % kInstructionBytes != 0 ||
      (op.role == sass::Role::Call && target == 0)) {
    call_outside(target, lanes);
    return {lanes, space_.place + 1};
  }
  const auto place = static_cast<std::uint32_t>(target / kInstructionBytes);
  const bool closes_loop = op.role == sass::Role::Branch && place <= space_.place;
  return {lanes, place,
          closes_loop && yields(space_.place - place) ? GroupState::Yielded : GroupState::Ready};
}

/// At the end of a loop of so many instructions.
bool MachineWarp::yields(std::uint32_t length) {
  const bool waits = registers_.polling.end_trip();
  const bool is_due =
      (waits && length < kLongestWaitingLoop) || warp_instructions_ - turn_start_ >= kLongestTurn;
  if (!block_.grid.conduct.warps_take_turns || !is_due) {
    return false;
  }
  fruitless_turns_ = waits ? fruitless_turns_ + 1 : 0;
  block_.report.polled = block_.report.polled || waits;
  has_long_turn_ = has_long_turn_ || !waits;
  turn_start_ = warp_instructions_;
  return true;
}

bool MachineWarp::leave(const sass::Op& op, LaneGroup& group) {
  const LaneMask leaving = sass::taking_lanes(op, registers_, group.lanes, groups_.live());
  write_run(group.place, group.place + 1, leaving);
  groups_.exit(leaving);
  group = {group.lanes & ~leaving, group.place + 1};
  return group.lanes != 0;
}

void MachineWarp::leave_region(const sass::Op& op, LaneMask lanes) {
  const unsigned barrier = op.sources[0].index % sass::kConvergenceBarriers;
  for (LaneMask& members : registers_.regions[barrier]) {
    members &= ~lanes;
  }
  groups_.stop_awaiting(
      lanes, [&](std::uint32_t place) { return launch_.ops[place].sources[0].index == barrier; });
}

void MachineWarp::leave_regions() {
  for (const LaneGroup& group : groups_.take_all(GroupState::AtRegionEnd)) {
    leave_region(launch_.ops[group.place], group.lanes);
    groups_.add({group.lanes, group.place + 1});
  }
}

bool MachineWarp::end_region(const sass::Op& op, LaneGroup& group) {
  const sass::Row& region = registers_.regions[op.sources[0].index % sass::kConvergenceBarriers];
  const LaneMask awaited = region[lowest_bit(group.lanes)] & groups_.live();
  if ((awaited & ~group.lanes) == 0) {
    ++group.place;
    return true;
  }
  groups_.add({group.lanes, group.place, GroupState::AtRegionEnd, awaited});
  return false;
}

/// Lanes with different masks go on together, unless a vote or the like must see only one mask's.
/// It then issues once for each mask.
void MachineWarp::wait_for_members(const sass::Op& op, const LaneGroup& group, LaneMask lanes) {
  const sass::Row masks =
      op.has("ALL") ? sass::Warp::broadcast(kAllLanes) : registers_.read(op.sources[0]);
  const bool separates = op.has("COLLECTIVE") || op.has("EXCLUSIVE");
  groups_.add({group.lanes & ~lanes, group.place + 1});
  while (lanes != 0) {
    const LaneMask alike = separates ? lanes_like_the_first(masks, lanes) : lanes;
    LaneMask awaited = 0;
    for (const unsigned lane : SetBits(alike)) {
      awaited |= masks[lane];
    }
    groups_.add({alike, group.place, GroupState::AtWarpBarrier, awaited});
    lanes &= ~alike;
    issue(group.place, lanes);
  }
}

/// A WARPSYNC issues again to wake the lanes that slept at it: once, or if they met from several
/// places, at each but the last.
void MachineWarp::resume(const std::vector<LaneGroup>& gathered) {
  const std::vector<LaneGroup> groups = merged_by_place(gathered);
  if (gathered.size() > 1 && gathered.front().state == GroupState::AtWarpBarrier) {
    for (const LaneGroup& group :
         std::span(groups).first(std::max<std::size_t>(groups.size() - 1, 1))) {
      issue(group.place, group.lanes);
    }
  }
  const std::uint32_t executed = groups.size() > 1 ? execute_collective(groups) : 0;
  for (const LaneGroup& group : groups) {
    groups_.add({group.lanes, group.place + 1 + executed});
  }
}

/// Groups that meet through WARPSYNC.COLLECTIVE at different places each have their own copy of a
/// shuffle or the like, and of ENDCOLLECTIVE. They execute those as one. Returns how many that was.
std::uint32_t MachineWarp::execute_collective(const std::vector<LaneGroup>& groups) {
  std::vector<sass::Participant> participants;
  LaneMask everyone = 0;
  for (const LaneGroup& group : groups) {
    const sass::Op& next = launch_.ops[group.place + 1];
    if (!launch_.ops[group.place].has("COLLECTIVE") || next.role != sass::Role::Collective) {
      return 0;
    }
    participants.push_back({&next, group.lanes});
    everyone |= group.lanes;
  }
  sass::execute_jointly(participants, registers_);
  const auto ends_at_once = [&](const LaneGroup& group) {
    return launch_.ops[group.place].sources[1].bits == Word{group.place + 3} * kInstructionBytes;
  };
  const std::uint32_t executed = std::ranges::all_of(groups, ends_at_once) ? 2 : 1;
  for (std::uint32_t step = 1; step <= executed; ++step) {
    issue(groups.back().place + step, everyone);
  }
  return executed;
}

}  // namespace gpusim::ptx
