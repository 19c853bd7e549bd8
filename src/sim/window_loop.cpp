#include "sim/window_loop.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {
namespace {

/// A part's memory seldom moves, and is first listed once its queues have had time to grow.
constexpr std::uint32_t kTurnsBetweenListings = 8;
constexpr std::uint32_t kFirstListedTurn = 2;

/// With fewer parts awake, waking the other threads costs more than it saves.
constexpr std::uint32_t kPartsWorthThreads = 4;
/// Nor is it worth it for a kernel that is over this soon.
constexpr Time kTimeWorthThreads = 500 * kTicksPerSmCycle;

}  // namespace

WindowLoop::WindowLoop(Seating& seating, Time window, Pace pace)
    : seating_(seating),
      window_(pace == Pace::Ticks ? kTicksPerSmCycle : window),
      pace_(pace),
      crews_(seating.groups().size()),
      workers_(static_cast<std::uint32_t>(crews_.size()),
               [this](std::uint32_t index) { run_group(index); }) {
  for (const std::unique_ptr<Part>& part : seating.parts()) {
    const Seat& seat = part->seat();
    std::vector<Member>& members = crews_[seat.group->index].members[seat.timing.phase];
    if (seat.timing.twin_latency > 0) {
      members.back().twin = part.get();
    } else {
      const Time lead = pace == Pace::Ticks ? 0 : seat.timing.lead;
      members.push_back({.part = part.get(), .id = seat.id, .lead = lead});
    }
  }
  for (Group& group : seating.groups()) {
    group.ticking = pace == Pace::Ticks;
    group.has_sent.resize(seating.parts().size());
  }
}

void WindowLoop::run(const std::function<void(Time)>& on_window) {
  Time next_event = rewind();
  end_ = next_event;
  while (next_event < kNever / 2) {
    end_ = (pace_ == Pace::Ticks ? end_ : std::max(end_, next_event)) + window_;
    for (const Phase phase : enum_values<Phase>()) {
      run_phase(phase);
    }
    next_event = kNever;
    for (Crew& crew : crews_) {
      next_event = std::min(next_event, std::exchange(crew.next_event, kNever));
    }
    if (on_window) {
      on_window(end_);
    }
  }
}

/// Returns when the first part wakes.
Time WindowLoop::rewind() {
  for (const std::unique_ptr<Part>& part : seating_.parts()) {
    part->rewind();
  }
  Time first = 0;
  for (Crew& crew : crews_) {
    crew.next_event = kNever;
    for (std::vector<Member>& members : crew.members.values) {
      for (Member& member : members) {
        member.wake = -member.lead;
        first = std::min(first, member.wake);
      }
    }
  }
  return first;
}

void WindowLoop::run_phase(Phase phase) {
  phase_ = phase;
  std::uint32_t run_last_time = 0;
  for (const Crew& crew : crews_) {
    run_last_time += crew.members_run[phase];
  }
  if (crews_.size() > 1 && run_last_time >= kPartsWorthThreads && end_ > kTimeWorthThreads) {
    workers_.run_round();
  } else {
    for (std::uint32_t index = 0; index < crews_.size(); ++index) {
      run_group(index);
    }
  }
  rethrow_first_failure();
}

void WindowLoop::run_group(std::uint32_t index) {
  Crew& crew = crews_[index];
  Group& group = seating_.groups()[index];
  group.earliest_sent = kNever;
  std::uint32_t members_run = 0;
  std::vector<Member>& members = crew.members[phase_];
  for (Member& member : members) {
    if (!is_due(member)) {
      crew.next_event = std::min(crew.next_event, member.wake);
      continue;
    }
    if (&member != &members.back()) {
      group.preloader.start((&member + 1)->memory);
    } else {
      group.preloader.stop();
    }
    try {
      run_member(crew, member);
      ++members_run;
    } catch (...) {
      crew.failure = std::current_exception();
      crew.failed_part = member.id;
      return;
    }
    crew.next_event = std::min(crew.next_event, member.wake);
  }
  crew.members_run[phase_] = members_run;
  crew.next_event = std::min(crew.next_event, group.earliest_sent);
}

bool WindowLoop::is_due(const Member& member) const {
  const auto has_sent = [&member](const Group& sender) {
    return sender.has_sent[member.id] != 0 ||
           (member.twin != nullptr && sender.has_sent[member.id + 1] != 0);
  };
  return member.wake < end_ || pace_ == Pace::Ticks ||
         std::ranges::any_of(seating_.groups(), has_sent);
}

void WindowLoop::run_member(Crew& crew, Member& member) {
  deliver(crew, *member.part, member.id);
  if (member.twin != nullptr) {
    deliver(crew, *member.twin, member.id + 1);
  }
  if (member.twin == nullptr) {
    advance(*member.part, end_ + member.lead);
    member.wake = member.part->wake_time() - member.lead;
  } else {
    run_twins(crew, member);
    member.wake = std::min(member.part->wake_time(), member.twin->wake_time()) - member.lead;
  }
  if (member.turns++ % kTurnsBetweenListings == kFirstListedTurn) {
    list_memory(member);
  }
}

void WindowLoop::list_memory(Member& member) {
  member.memory.clear();
  member.part->list_memory(member.memory);
  if (member.twin != nullptr) {
    member.twin->list_memory(member.memory);
  }
}

/// Twins take turns, neither getting further ahead than a message between them takes.
void WindowLoop::run_twins(Crew& crew, const Member& member) {
  const Time end = end_ + member.lead;
  const Time stride = member.twin->seat().timing.twin_latency;
  for (Time reached = end - window_; reached < end;) {
    const Time first_wake = std::min(member.part->wake_time(), member.twin->wake_time());
    reached = std::min(end, std::max(reached, first_wake) + stride);
    advance(*member.part, reached);
    advance(*member.twin, reached);
    deliver(crew, *member.part, member.id);
    deliver(crew, *member.twin, member.id + 1);
  }
}

/// Hands a part its new messages.
void WindowLoop::deliver(Crew& crew, Part& part, std::uint32_t id) {
  crew.senders.clear();
  for (Group& sender : seating_.groups()) {
    if (sender.has_sent[id] != 0) {
      sender.has_sent[id] = 0;
      crew.senders.push_back(sender.index);
    }
  }
  if (!crew.senders.empty()) {
    part.receive(crew.senders);
  }
}

void WindowLoop::advance(Part& part, Time end) const {
  if (pace_ == Pace::Ticks) {
    part.tick_until(end);
  } else {
    part.run_until(end);
  }
}

void WindowLoop::rethrow_first_failure() {
  const Crew* first = nullptr;
  for (const Crew& crew : crews_) {
    if (crew.failure && (first == nullptr || crew.failed_part < first->failed_part)) {
      first = &crew;
    }
  }
  if (first != nullptr) {
    std::rethrow_exception(first->failure);
  }
}

}  // namespace gpusim
