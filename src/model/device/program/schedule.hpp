#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "config/gpu_config.hpp"
#include "gpusim/program.hpp"

namespace gpusim {

/// A place in a list of tasks.
using TaskId = std::size_t;

/// Work for an engine: a fixed time, and then any bytes over the link to the host.
struct Work {
  Engine engine = Engine::Compute;
  double fixed_us = 0;
  /// How much of that is saved if it starts just as the engine ends other work.
  double queued_saving_us = 0;
  double link_bytes = 0;
  double most_bytes_per_us = 0;
  bool to_host = false;
};

struct Task {
  std::optional<Work> work;  ///< Without any, it only joins its predecessors.
  std::vector<TaskId> predecessors;
};

struct Schedule {
  struct Interval {
    double start_us = 0;
    double end_us = 0;
  };

  std::vector<Interval> tasks;
  std::vector<LinkSample> link;
};

/// Runs each task once its predecessors, which must be earlier in the list, have ended, or
/// copy.hand_over_latency later if they ran on another engine. An engine takes the task that has
/// been ready longest; transfers under way share the link.
Schedule schedule_tasks(const std::vector<Task>& tasks, const CopyConfig& link);

inline double microseconds_of(std::uint64_t picoseconds) {
  return static_cast<double>(picoseconds) / 1e6;
}

inline double bytes_per_microsecond(std::uint64_t bytes_per_second) {
  return static_cast<double>(bytes_per_second) / 1e6;
}

}  // namespace gpusim
