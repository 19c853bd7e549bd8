#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

#include "sim/part_registry.hpp"
#include "sim/worker_pool.hpp"

namespace gpusim {

enum class Stepping : std::uint8_t {
  Windows,     ///< Each part runs a window at a time, and only the cycles in which it can act.
  EveryCycle,  ///< All parts run every cycle, in lockstep. It is slow, and checks the other mode.
};

/// Advances time for all parts, a window at a time, and delivers their messages. sim/part.hpp says
/// why that is safe.
class WindowLoop {
 public:
  /// No part may be added to `registry` afterwards.
  template <typename Registry>
  WindowLoop(Registry& registry, Time window, Stepping stepping)
      : WindowLoop(registry.groups().size(), window, stepping) {
    for (Group& group : registry.groups()) {
      add_group(group, registry.parts().size());
    }
    for (const auto& part : registry.parts()) {
      add_part(*part);
    }
  }

  /// Runs from time 0 until no part has anything left to do, calling `on_window` with the end of
  /// each window. If several parts throw, which exception reaches the caller does not depend on the
  /// threads.
  void run(const std::function<void(Time)>& on_window = {});

  /// Goes back to time 0 and wakes every part, for a run in stages.
  void rewind();
  /// Goes on from reached(), until no part has anything left to do or `go_on` returns false at the
  /// end of a window. A part may have been given work since the last stage.
  void resume(const std::function<bool(Time)>& go_on);
  /// Between windows, for when the shortest round trip changes.
  void set_window(Time window) { window_ = every_cycle_ ? window_ : window; }
  /// The end of the last window. Each part has run up to this plus its lookahead.
  Time reached() const { return end_; }

 private:
  /// What runs as one: a part, and its peer if it has one.
  struct Task {
    Part* part = nullptr;
    Part* peer = nullptr;
    std::uint32_t id = 0;  ///< The part's. Its peer's is the next.
    Time lookahead = 0;
    Time wake = 0;  ///< Less the lookahead, like all the loop's times.
    std::uint32_t runs = 0;
    WorkingSet memory;
  };

  /// The loop's own state for one group.
  struct alignas(kHostLineBytes) GroupState {
    EnumArray<Phase, std::vector<Task>> tasks;
    std::vector<std::uint32_t> senders;
    Time next_event = 0;
    EnumArray<Phase, std::uint32_t> tasks_run;  ///< In the last window.
    std::uint32_t failed_part = 0;
    std::exception_ptr failure;
  };

  WindowLoop(std::size_t group_count, Time window, Stepping stepping);
  void add_group(Group& group, std::size_t part_count);
  void add_part(Part& part);

  void run_windows(const std::function<bool(Time)>& go_on);
  void run_phase(Phase phase);
  void run_group(std::uint32_t index);
  bool is_due(const Task& task) const;
  void run_task(GroupState& state, Task& task);
  static void list_working_set(Task& task);
  void run_peers(GroupState& state, const Task& task);
  void deliver(GroupState& state, Part& part, std::uint32_t id);
  void advance(Part& part, Time end) const;
  void rethrow_first_failure();

  Time window_;
  const bool every_cycle_;
  Time end_ = 0;
  Phase phase_ = Phase::Endpoints;
  std::vector<Part*> parts_;
  std::vector<Group*> groups_;
  std::vector<GroupState> states_;
  WorkerPool workers_;
};

}  // namespace gpusim
