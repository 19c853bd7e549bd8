#pragma once

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "device/program/task.hpp"

namespace gpusim {

constexpr std::size_t kEngineCount = static_cast<std::size_t>(Engine::SecondCopy) + 1;
constexpr double kLongAgo = -std::numeric_limits<double>::infinity();

/// When a task's predecessors ended, in as much detail as decides how soon it can follow them.
struct Antecedents {
  double end = kLongAgo;  ///< Of the last.
  /// From when each engine can take the task, with any hand-over from another engine. For the
  /// SMs it leaves out their own work.
  std::array<double, kEngineCount> engine_ready{kLongAgo, kLongAgo, kLongAgo};
  /// The last of them that ran on the SMs, unless the host has waited for it since.
  double queued_end = kLongAgo;
  Queue queued_in;
  double trigger = kLongAgo;       ///< Of its programmatic primary.
  double host_resumed = kLongAgo;  ///< If the host waited for them before it asked for the task.

  static Antecedents ready_at(double time) { return {time, {time, time, time}}; }
  double ready_on(Engine engine) const { return engine_ready[static_cast<std::size_t>(engine)]; }
  void add(const Antecedents& more);
};

/// Whether more tasks may be added to a program while it runs.
enum class Ending : std::uint8_t { Known, Open };

/// Follows a graph of tasks as they end, and says which have nothing left to wait for.
class Dependences {
 public:
  struct Released {
    TaskId task = 0;
    Antecedents antecedents;
  };

  Dependences() = default;
  /// `tasks` must outlive this. Those with no predecessor are ready at `start`.
  Dependences(std::span<const Task> tasks, double start, Ending ending);

  /// For Ending::Open: `tasks` are those given before, and more. No new task's primary is old.
  void extend(std::span<const Task> tasks);
  /// For Ending::Open: when a task ended, if it has.
  std::optional<double> end_of(TaskId task) const;

  /// `ending` is what the task gives its successors.
  void end(TaskId task, const Antecedents& ending);
  /// Lets a kernel's programmatic dependent go ahead.
  void trigger(TaskId task, double time);
  std::optional<TaskId> dependent_of(TaskId task) const { return nodes_[task].dependent; }

  /// The next task that has work and waits for nothing. Mere joins end here.
  std::optional<Released> take_released();
  bool all_ended() const { return ended_ == tasks_.size(); }

 private:
  struct Node {
    std::vector<TaskId> successors;
    std::optional<TaskId> dependent;
    std::size_t awaited = 0;
  };

  void satisfy(TaskId task, const Antecedents& by);

  std::span<const Task> tasks_;
  std::vector<Node> nodes_;
  /// Of the tasks that have heard from some of their predecessors, and not yet from all.
  std::unordered_map<TaskId, Antecedents> antecedents_;
  std::vector<Released> released_;
  std::size_t ended_ = 0;
  double start_ = 0;
  bool open_ = false;
  /// With Ending::Open, what each task that has ended gives to successors that come later.
  std::vector<std::optional<Antecedents>> endings_;
};

}  // namespace gpusim
