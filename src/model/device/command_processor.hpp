#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "device/block_scheduler.hpp"
#include "device/dependences.hpp"
#include "device/launches.hpp"
#include "device/sampling/stand_in.hpp"
#include "device/transfers.hpp"

namespace gpusim {

/// When a task ran, in cycles from the program's start.
struct TaskSpan {
  double start = 0;
  double end = 0;
};

/// The GPU's front end. It starts each task of a program when its dependences allow: kernels,
/// memsets and copies within the GPU through the block scheduler, and other work on its engine.
///
/// It handles one launch at a time and, outside graphs, one end, which limits the rate of short
/// kernels in many streams. An engine runs one task at a time,
/// the one that has been ready longest.
class CommandProcessor final : public GpuPart, private BlockScheduler::Listener {
 public:
  CommandProcessor(const GpuPlacement& placement, const GpuConfig& gpu, CopyEngine& copy_engine);

  BlockScheduler& block_scheduler() { return block_scheduler_; }

  /// Both must last until the program has ended.
  void load(std::span<const Task> tasks, Launches& launches, Ending ending);
  /// Adds to an open program, between windows. `tasks` are those given before, and more, and
  /// `reached` is the end of the last window. What could have started earlier starts then.
  void extend(std::span<const Task> tasks, Time reached);
  /// When a task of an open program ended, if it has, in cycles from the program's start.
  std::optional<double> end_of(TaskId task) const;
  bool finished() const { return dependences_.all_ended(); }
  TaskSpan span_of(TaskId task) const;
  std::vector<LinkSample> link_samples() const;

  void add_usage(const Account& account, ResourceUsage& usage) const override {
    block_scheduler_.add_usage(account, usage);
  }

 private:
  struct Timer {
    enum class Kind : std::uint8_t {
      Resume,      ///< A programmatic dependent may stop waiting.
      LatencyEnd,  ///< A transfer starts to move its data.
      LaunchDue,   ///< The launch reaches the front end.
      LaunchEnd,   ///< The launch has passed the front end.
      End,         ///< A kernel that was not all simulated has had its estimated time.
      Retry,       ///< Launch ids had run out, which takes thousands of steps that cost no time.
    };

    double time = 0;
    Kind kind = Kind::Resume;
    TaskId task = 0;

    auto operator<=>(const Timer&) const = default;
  };

  template <typename Item>
  using EarliestFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

  struct EngineState {
    EarliestFirst<std::pair<double, TaskId>> ready;
    bool busy = false;
    double last_end = kLongAgo;

    std::optional<double> next_start() const;
  };

  struct TaskState {
    TaskSpan span;
    double launch_cost = 0;  ///< The overhead or the gap that it pays.
    bool queued = false;     ///< That is a gap.
    double host_resumed = kLongAgo;
    std::optional<LaunchId> launch;
    std::optional<StandIn> stand_in;  ///< If a sampled run does not simulate it.
    double resumed = kLongAgo;
    double triggered = kLongAgo;
    bool primary_ended = true;
    bool ended = false;
    bool complete = false;  ///< It has ended, and so has its primary.
  };

  Cycle step(Cycle now) override;
  Cycle collect(std::span<const std::uint32_t> senders) override;
  double next_event() const;
  void run_events_until(Cycle now);
  void fire(const Timer& timer);
  void add_states(std::span<const Task> tasks);
  void queue_released();
  void order_copy(const CopyOrder& order);
  Cycle cycle() const;

  void start_engines();
  void start_movement(TaskId task);
  void end_movement(TaskId task);

  double launch_lead(TaskId task) const;
  void plan_launch(TaskId task, const Antecedents& before);
  void admit_waiting();
  void admit_kernel(TaskId task);
  void end_on_sms(TaskId task, double time);
  void complete(TaskId task, double time);
  double pass_front_end(double arrival, double duration);

  // sampling/stand_ins.cpp
  bool admit_stand_in(TaskId task);
  void run_stand_in(TaskId task, double start);
  void end_stand_in(TaskId task, double time);
  double skipped_cycles(TaskId task) const;
  void tell_sampler_of_end(TaskId task, double time) const;

  void started(LaunchId launch, Cycle now) override;
  void triggered(LaunchId launch, Cycle when) override;
  void ended(LaunchId launch, Cycle when) override;

  const Work& work_of(TaskId task) const;
  EngineState& engine_of(const Work& work) {
    return engines_[static_cast<std::size_t>(work.engine)];
  }

  const GpuConfig& gpu_;
  const TaskClock clock_;
  Inbox<CopyOrder>& copy_orders_;
  BlockScheduler block_scheduler_;
  Inbox<PieceDone> pieces_done_;

  std::span<const Task> tasks_;
  Launches* launches_ = nullptr;
  std::vector<TaskState> states_;
  Dependences dependences_;
  Transfers transfers_;
  /// Events fall between cycles, so that no rounding builds up over a program.
  double now_ = 0;
  double program_start_ = 0;
  Cycle extended_in_ = kNever;  ///< Wakes it as a message would.
  EarliestFirst<Timer> timers_;
  std::array<EngineState, kEngineCount> engines_;
  double front_end_free_ = kLongAgo;
  std::deque<TaskId> waiting_;  ///< For fewer than launch.concurrent_kernels to be under way.
  std::uint32_t under_way_ = 0;
  std::uint32_t launching_kernels_ = 0;
  std::uint32_t stand_ins_ = 0;  ///< Kernels that are running out their estimated time.
};

}  // namespace gpusim
