#include "device/program/schedule.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace gpusim {
namespace {

/// An event-driven fluid model: between two events, every transfer has a constant rate.
class TaskRunner {
 public:
  TaskRunner(const std::vector<Task>& tasks, const CopyConfig& link)
      : tasks_(tasks),
        link_(link),
        successors_(tasks.size()),
        awaited_(tasks.size()),
        ready_(tasks.size()) {
    schedule_.tasks.resize(tasks.size());
    for (TaskId id = 0; id < tasks.size(); ++id) {
      awaited_[id] = tasks[id].predecessors.size();
      for (const TaskId earlier : tasks[id].predecessors) {
        successors_[earlier].push_back(id);
      }
      if (awaited_[id] == 0) {
        released_.push_back(id);
      }
    }
  }

  Schedule run() {
    do {
      queue_released();
      start_what_can();
      share_link();
    } while (advance());
    return std::move(schedule_);
  }

 private:
  struct Running {
    TaskId id = 0;
    Work left;
    double bytes_per_us = 0;

    bool transfers() const { return left.fixed_us == 0 && left.link_bytes > 0; }
    double time_to_change() const {
      return transfers() ? left.link_bytes / bytes_per_us : left.fixed_us;
    }
  };

  /// Since when a task has been ready; among equals the host's order decides.
  using Ready = std::pair<double, TaskId>;
  using Queue = std::priority_queue<Ready, std::vector<Ready>, std::greater<>>;
  static constexpr std::size_t kEngines = static_cast<std::size_t>(Engine::SecondCopy) + 1;

  using EngineTimes = std::array<double, kEngines>;
  static constexpr double kNoTime = std::numeric_limits<double>::infinity();

  struct EngineState {
    Queue queue;
    bool busy = false;
    double last_end = kNoTime;
  };

  static std::size_t place_of(Engine engine) { return static_cast<std::size_t>(engine); }

  /// `ready` is from when its successors can start, on each engine.
  void end(TaskId id, const EngineTimes& ready) {
    schedule_.tasks[id].end_us = now_;
    for (const TaskId successor : successors_[id]) {
      for (std::size_t engine = 0; engine < kEngines; ++engine) {
        ready_[successor][engine] = std::max(ready_[successor][engine], ready[engine]);
      }
      if (--awaited_[successor] == 0) {
        released_.push_back(successor);
      }
    }
  }

  void end_work(const Running& task) {
    const std::size_t engine = place_of(task.left.engine);
    engines_[engine].busy = false;
    engines_[engine].last_end = now_;
    EngineTimes ready;
    ready.fill(now_ + microseconds_of(link_.hand_over_latency));
    ready[engine] = now_;
    end(task.id, ready);
  }

  void queue_released() {
    while (!released_.empty()) {
      const TaskId id = released_.back();
      released_.pop_back();
      if (const std::optional<Work>& work = tasks_[id].work) {
        const std::size_t engine = place_of(work->engine);
        engines_[engine].queue.emplace(ready_[id][engine], id);
      } else {
        schedule_.tasks[id].start_us = now_;
        end(id, ready_[id]);
      }
    }
  }

  static double next_start(const EngineState& engine) {
    return engine.busy || engine.queue.empty() ? kNoTime : engine.queue.top().first;
  }

  void start_what_can() {
    for (EngineState& engine : engines_) {
      if (next_start(engine) > now_) {
        continue;
      }
      const TaskId id = engine.queue.top().second;
      engine.queue.pop();
      engine.busy = true;
      Work work = tasks_[id].work.value_or(Work{});
      work.fixed_us -= engine.last_end == now_ ? work.queued_saving_us : 0;
      schedule_.tasks[id].start_us = now_;
      running_.push_back({id, work});
    }
  }

  double rate_of(bool to_host) const {
    double sum = 0;
    for (const Running& task : running_) {
      sum += task.left.to_host == to_host ? task.bytes_per_us : 0;
    }
    return sum;
  }

  /// Slows one direction's transfers alike, if together they want more than there is.
  void limit(bool to_host, double wanted, std::uint64_t bandwidth) {
    const double most = bytes_per_microsecond(bandwidth);
    for (Running& task : running_) {
      if (task.left.to_host == to_host && wanted > most) {
        task.bytes_per_us *= most / wanted;
      }
    }
  }

  void share_link() {
    for (Running& task : running_) {
      task.bytes_per_us = task.transfers() ? task.left.most_bytes_per_us : 0;
    }
    limit(false, rate_of(false), link_.to_device.bandwidth);
    limit(true, rate_of(true), link_.to_host.bandwidth);
    if (rate_of(false) > 0 && rate_of(true) > 0) {
      const double both = rate_of(false) + rate_of(true);
      limit(false, both, link_.duplex_bandwidth);
      limit(true, both, link_.duplex_bandwidth);
    }
    note_rates({now_, rate_of(false) * 1e6, rate_of(true) * 1e6});
  }

  void note_rates(const LinkSample& sample) {
    std::vector<LinkSample>& samples = schedule_.link;
    if (!samples.empty() && samples.back().start_us == sample.start_us) {
      samples.pop_back();
    }
    const LinkSample last = samples.empty() ? LinkSample{} : samples.back();
    if (last.to_device != sample.to_device || last.to_host != sample.to_host) {
      samples.push_back(sample);
    }
  }

  /// Moves on to the next change. Returns false if there is none.
  bool advance() {
    double start = kNoTime;
    for (const EngineState& engine : engines_) {
      start = std::min(start, next_start(engine));
    }
    double interval = start - now_;
    for (const Running& task : running_) {
      interval = std::min(interval, task.time_to_change());
    }
    if (interval == kNoTime) {
      return false;
    }
    // A sum could round to just short of the start.
    now_ = interval == start - now_ ? start : now_ + interval;
    work_for(interval);
    return true;
  }

  void work_for(double interval) {
    for (Running& task : running_) {
      const bool changes = task.time_to_change() == interval;
      const double done = task.transfers() ? interval * task.bytes_per_us : interval;
      double& left = task.transfers() ? task.left.link_bytes : task.left.fixed_us;
      left = changes ? 0 : std::max(0.0, left - done);
    }
    std::erase_if(running_, [this](const Running& task) {
      const bool ended = task.left.fixed_us == 0 && task.left.link_bytes == 0;
      if (ended) {
        end_work(task);
      }
      return ended;
    });
  }

  const std::vector<Task>& tasks_;
  const CopyConfig& link_;
  std::vector<std::vector<TaskId>> successors_;
  std::vector<std::size_t> awaited_;
  std::vector<EngineTimes> ready_;  ///< Going by those of its awaited tasks that have ended.
  std::vector<TaskId> released_;    ///< Waiting for nothing more, but not yet in a queue.
  std::array<EngineState, kEngines> engines_;
  std::vector<Running> running_;
  double now_ = 0;
  Schedule schedule_;
};

}  // namespace

Schedule schedule_tasks(const std::vector<Task>& tasks, const CopyConfig& link) {
  return TaskRunner(tasks, link).run();
}

}  // namespace gpusim
