#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "device/program/managed_memory.hpp"
#include "device/program/streams.hpp"
#include "gpusim/simulate.hpp"
#include "trace/event.hpp"

namespace gpusim {

/// Turns a trace's events into the steps that a user sees and the tasks that run them.
///
/// With cold caches the kernels are simulated apart, so here each is only a length of time on the
/// compute engine, and transfers make no requests.
class Program {
 public:
  /// `kernels` are those to simulate, ascending. The other arguments must outlive this.
  Program(const Trace& trace, const GpuConfig& gpu, const SimulationOptions& options,
          const std::vector<std::size_t>& kernels);

  /// Adds what a trace that is still being written has gained, with all of its kernels.
  void extend();
  std::optional<TaskId> record_of(std::uint64_t marker) const { return streams_.record_of(marker); }

  std::vector<Task>& tasks() { return streams_.tasks(); }
  /// All but their times and traffic.
  std::vector<ProgramStep> take_steps() { return std::exchange(steps_, {}); }
  /// Ascending.
  const std::vector<TaskId>& task_of_step() const { return task_of_step_; }

  bool complete() const { return !misses_work_ && launches_left_out() == 0; }
  std::vector<Note> notes() const;

 private:
  void take(const Event& event);
  void launch(std::size_t index);
  void fault_in(std::size_t index);
  void memset(const Event& event);
  void copy(const Event& event);
  void prefetch(const Event& event);
  void add_step(ProgramStep step, Work work);
  Work over_link(bool to_host, bool pinned, std::uint64_t bytes) const;
  Work within_device(const DeviceCopyConfig& config, std::uint64_t bytes, unsigned passes) const;
  std::uint64_t launches_left_out() const;

  const Trace& trace_;
  const GpuConfig& gpu_;
  const TaskClock clock_;
  const bool cold_;
  const bool serialize_;
  std::size_t events_taken_ = 0;
  Streams streams_;
  ManagedMemory managed_;
  std::map<std::size_t, TaskId> faults_of_kernel_;
  std::vector<ProgramStep> steps_;
  std::vector<TaskId> task_of_step_;

  // For the notes.
  std::uint64_t launches_ = 0;
  std::uint64_t launches_outside_range_ = 0;
  bool misses_work_ = false;
  std::uint64_t idle_waits_ = 0;
  std::uint64_t idle_prefetches_ = 0;
};

}  // namespace gpusim
