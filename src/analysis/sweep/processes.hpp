// Tasks in processes of their own. A new policy that crashes, or a config that takes all of the
// host's memory, then costs one run rather than the sweep.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gpusim::sweep {

using ReportProgress = std::function<void(std::uint64_t done)>;

struct Tasks {
  std::size_t count = 0;
  /// Called in a copy of this process, so what it finds must go into a file.
  std::function<void(std::size_t task, const ReportProgress&)> work;
  // These two are called in this process.
  std::function<void(std::size_t task, std::uint64_t done)> on_progress;
  /// `failure` is what the task threw, or how it was ended.
  std::function<void(std::size_t task, const std::optional<std::string>& failure)> on_end;
};

/// Starts the tasks in order, `at_once` at a time. None outlives the call, or this process.
/// The caller must have no other thread, as those are not copied and may hold locks.
void run_in_processes(const Tasks& tasks, unsigned at_once);

}  // namespace gpusim::sweep
