#include "sim/window_loop.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {
namespace {

/// A part's working set seldom moves. It is first listed once its queues have had time to grow.
constexpr std::uint32_t kRunsBetweenListings = 8;
constexpr std::uint32_t kFirstListedRun = 2;

/// With fewer parts awake, waking the other threads costs more than it saves.
constexpr std::uint32_t kPartsWorthThreads = 4;
/// A simulation that ends this soon does not repay starting the threads.
constexpr Time kTimeWorthThreads = 500 * kTicksPerCycle;

}  // namespace

WindowLoop::WindowLoop(std::size_t group_count, Time window, Stepping stepping)
    : window_(stepping == Stepping::EveryCycle ? kTicksPerCycle : window),
      every_cycle_(stepping == Stepping::EveryCycle),
      states_(group_count),
      workers_(static_cast<std::uint32_t>(group_count),
               [this](std::uint32_t index) { run_group(index); }) {}

void WindowLoop::add_group(Group& group, std::size_t part_count) {
  groups_.push_back(&group);
  group.every_cycle = every_cycle_;
  group.has_sent.resize(part_count);
}

void WindowLoop::add_part(Part& part) {
  parts_.push_back(&part);
  const PartTiming& timing = part.timing();
  std::vector<Task>& tasks = states_[part.group().index].tasks[timing.phase];
  if (timing.peer_latency > 0) {
    tasks.back().peer = &part;
  } else {
    tasks.push_back(
        {.part = &part, .id = part.id(), .lookahead = every_cycle_ ? 0 : timing.lookahead});
  }
}

void WindowLoop::run(const std::function<void(Time)>& on_window) {
  rewind();
  run_windows([&on_window](Time now) {
    if (on_window) {
      on_window(now);
    }
    return true;
  });
}

void WindowLoop::resume(const std::function<bool(Time)>& go_on) {
  for (GroupState& state : states_) {
    for (std::vector<Task>& tasks : state.tasks.values) {
      for (Task& task : tasks) {
        task.wake = std::min(task.wake, std::max(end_, -task.lookahead));
      }
    }
  }
  run_windows(go_on);
}

void WindowLoop::run_windows(const std::function<bool(Time)>& go_on) {
  Time next_event = end_;
  while (next_event < kNever / 2) {
    end_ = (every_cycle_ ? end_ : std::max(end_, next_event)) + window_;
    for (const Phase phase : enum_values<Phase>()) {
      run_phase(phase);
    }
    next_event = kNever;
    for (GroupState& state : states_) {
      next_event = std::min(next_event, std::exchange(state.next_event, kNever));
    }
    if (!go_on(end_)) {
      return;
    }
  }
}

void WindowLoop::rewind() {
  for (Part* part : parts_) {
    part->rewind();
  }
  end_ = 0;
  for (GroupState& state : states_) {
    state.next_event = kNever;
    for (std::vector<Task>& tasks : state.tasks.values) {
      for (Task& task : tasks) {
        task.wake = -task.lookahead;
        end_ = std::min(end_, task.wake);
      }
    }
  }
}

void WindowLoop::run_phase(Phase phase) {
  phase_ = phase;
  std::uint32_t run_last_time = 0;
  for (const GroupState& state : states_) {
    run_last_time += state.tasks_run[phase];
  }
  if (states_.size() > 1 && run_last_time >= kPartsWorthThreads && end_ > kTimeWorthThreads) {
    workers_.run_round();
  } else {
    for (std::uint32_t index = 0; index < states_.size(); ++index) {
      run_group(index);
    }
  }
  rethrow_first_failure();
}

void WindowLoop::run_group(std::uint32_t index) {
  GroupState& state = states_[index];
  Group& group = *groups_[index];
  group.earliest_sent = kNever;
  std::uint32_t tasks_run = 0;
  std::vector<Task>& tasks = state.tasks[phase_];
  for (Task& task : tasks) {
    if (!is_due(task)) {
      state.next_event = std::min(state.next_event, task.wake);
      continue;
    }
    if (&task != &tasks.back()) {
      group.host_prefetcher.start((&task + 1)->memory);
    } else {
      group.host_prefetcher.stop();
    }
    try {
      run_task(state, task);
      ++tasks_run;
    } catch (...) {
      state.failure = std::current_exception();
      state.failed_part = task.id;
      return;
    }
    state.next_event = std::min(state.next_event, task.wake);
  }
  state.tasks_run[phase_] = tasks_run;
  state.next_event = std::min(state.next_event, group.earliest_sent);
}

bool WindowLoop::is_due(const Task& task) const {
  const auto has_sent = [&task](const Group* sender) {
    return sender->has_sent[task.id] != 0 ||
           (task.peer != nullptr && sender->has_sent[task.id + 1] != 0);
  };
  return task.wake < end_ || every_cycle_ || std::ranges::any_of(groups_, has_sent);
}

void WindowLoop::run_task(GroupState& state, Task& task) {
  deliver(state, *task.part, task.id);
  if (task.peer != nullptr) {
    deliver(state, *task.peer, task.id + 1);
  }
  if (task.peer == nullptr) {
    advance(*task.part, end_ + task.lookahead);
    task.wake = task.part->wake_time() - task.lookahead;
  } else {
    run_peers(state, task);
    task.wake = std::min(task.part->wake_time(), task.peer->wake_time()) - task.lookahead;
  }
  if (task.runs++ % kRunsBetweenListings == kFirstListedRun) {
    list_working_set(task);
  }
}

void WindowLoop::list_working_set(Task& task) {
  task.memory.clear();
  task.part->list_working_set(task.memory);
  if (task.peer != nullptr) {
    task.peer->list_working_set(task.memory);
  }
}

/// Peers alternate, and neither gets further ahead than a message between them takes.
void WindowLoop::run_peers(GroupState& state, const Task& task) {
  const Time end = end_ + task.lookahead;
  const Time stride = task.peer->timing().peer_latency;
  for (Time reached = end - window_; reached < end;) {
    const Time first_wake = std::min(task.part->wake_time(), task.peer->wake_time());
    reached = std::min(end, std::max(reached, first_wake) + stride);
    advance(*task.part, reached);
    advance(*task.peer, reached);
    deliver(state, *task.part, task.id);
    deliver(state, *task.peer, task.id + 1);
  }
}

/// Hands a part its new messages.
void WindowLoop::deliver(GroupState& state, Part& part, std::uint32_t id) {
  state.senders.clear();
  for (Group* sender : groups_) {
    if (sender->has_sent[id] != 0) {
      sender->has_sent[id] = 0;
      state.senders.push_back(sender->index);
    }
  }
  if (!state.senders.empty()) {
    part.receive(state.senders);
  }
}

void WindowLoop::advance(Part& part, Time end) const {
  if (every_cycle_) {
    part.tick_until(end);
  } else {
    part.run_until(end);
  }
}

void WindowLoop::rethrow_first_failure() {
  const GroupState* first = nullptr;
  for (const GroupState& state : states_) {
    if (state.failure && (first == nullptr || state.failed_part < first->failed_part)) {
      first = &state;
    }
  }
  if (first != nullptr) {
    std::rethrow_exception(first->failure);
  }
}

}  // namespace gpusim
