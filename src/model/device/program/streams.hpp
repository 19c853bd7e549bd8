#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "device/program/task.hpp"

namespace gpusim {

/// CUDA's stream ordering: turns the host's calls into a dependence graph of tasks.
/// Stream 0 is the legacy default stream.
class Streams {
 public:
  /// Puts work, or a mere point in time, at the end of a stream.
  TaskId enqueue(std::uint64_t stream, const std::optional<Work>& work = {});
  void make_non_blocking(std::uint64_t stream) { non_blocking_.insert(stream); }
  void set_priority(std::uint64_t stream, std::int32_t priority);
  /// The stream's next kernel may start before the kernel that it follows has ended.
  void make_programmatic(std::uint64_t stream) { tail_of(stream).programmatic = true; }
  /// A kernel that is not simulated takes no time, but still orders the streams.
  void skip_kernel(std::uint64_t stream);

  /// Until end_graph(), each stream number is a branch of a graph that is launched in `stream`.
  void begin_graph(std::uint64_t stream);
  void end_graph();
  bool in_graph() const { return graph_.has_value(); }

  void record(std::uint64_t marker, std::uint64_t stream) { markers_[marker] = enqueue(stream); }
  // These two wait for the marker's latest record so far. With none they return false.
  bool wait(std::uint64_t marker, std::uint64_t stream);
  bool synchronize_marker(std::uint64_t marker);
  void wait_for_task(TaskId task, std::uint64_t stream);
  void synchronize_stream(std::uint64_t stream) { block_host({enqueue(stream)}); }
  void synchronize_device();

  /// The marker's latest record so far.
  std::optional<TaskId> record_of(std::uint64_t marker) const;
  /// The tasks so far may have started, so it is too late to give one a programmatic dependent.
  void seal() { sealed_ = tasks_.size(); }

  std::vector<Task>& tasks() { return tasks_; }

 private:
  static constexpr TaskId kProgramStart = 0;

  /// The end of a stream or of a graph's branch.
  struct Tail {
    std::optional<TaskId> last;
    std::optional<TaskId> kernel;  ///< The last work, if that is a kernel.
    std::vector<TaskId> awaited;   ///< What the stream has waited for since that kernel.
    bool programmatic = false;
  };

  struct Graph {
    std::uint64_t stream = 0;
    TaskId start = 0;
    std::map<std::uint64_t, Tail> branches;
    std::map<std::uint64_t, std::int32_t> priorities;
  };

  Tail& tail_of(std::uint64_t stream) { return (graph_ ? graph_->branches : tails_)[stream]; }
  void forget_last_kernel(std::uint64_t stream);
  Queue queue_of(std::uint64_t stream) const;
  std::vector<TaskId> implied_predecessors(std::uint64_t stream);
  TaskId append(std::uint64_t stream, const std::optional<Work>& work, std::vector<TaskId> others);
  void block_host(std::vector<TaskId> awaited);
  TaskId add(Task task);

  std::vector<Task> tasks_{Task{}};
  /// What the host last waited for, which all that it asks for afterwards must follow.
  TaskId host_ = kProgramStart;
  TaskId sealed_ = kProgramStart;
  std::map<std::uint64_t, Tail> tails_;  ///< By stream, since the device was last synchronised.
  std::set<std::uint64_t> ahead_of_default_;  ///< Blocking streams used since the default one was.
  std::set<std::uint64_t> non_blocking_;
  std::map<std::uint64_t, std::int32_t> priorities_;
  std::map<std::uint64_t, TaskId> markers_;
  std::optional<Graph> graph_;
  std::uint64_t graphs_ = 0;
};

}  // namespace gpusim
