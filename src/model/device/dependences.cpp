#include "device/dependences.hpp"

#include <algorithm>

namespace gpusim {

void Antecedents::add(const Antecedents& more) {
  end = std::max(end, more.end);
  trigger = std::max(trigger, more.trigger);
  host_resumed = std::max(host_resumed, more.host_resumed);
  for (std::size_t engine = 0; engine < kEngineCount; ++engine) {
    engine_ready[engine] = std::max(engine_ready[engine], more.engine_ready[engine]);
  }
  if (more.queued_end > queued_end) {
    queued_end = more.queued_end;
    queued_in = more.queued_in;
  }
}

Dependences::Dependences(std::span<const Task> tasks, double start, Ending ending)
    : start_(start), open_(ending == Ending::Open) {
  extend(tasks);
}

void Dependences::extend(std::span<const Task> tasks) {
  const TaskId first = tasks_.size();
  tasks_ = tasks;
  nodes_.resize(tasks.size());
  endings_.resize(open_ ? tasks.size() : 0);
  for (TaskId id = first; id < tasks.size(); ++id) {
    const Task& task = tasks[id];
    nodes_[id].awaited = task.predecessors.size() + (task.primary ? 1 : 0);
    if (task.primary) {
      nodes_[*task.primary].dependent = id;
    }
    if (nodes_[id].awaited == 0) {
      released_.push_back({id, Antecedents::ready_at(start_)});
    }
    for (const TaskId earlier : task.predecessors) {
      if (const std::optional<Antecedents> ending = open_ ? endings_[earlier] : std::nullopt) {
        satisfy(id, *ending);
      } else {
        nodes_[earlier].successors.push_back(id);
      }
    }
  }
}

std::optional<double> Dependences::end_of(TaskId task) const {
  const std::optional<Antecedents>& ending = endings_.at(task);
  return ending ? std::optional(ending->end) : std::nullopt;
}

void Dependences::end(TaskId task, const Antecedents& ending) {
  ++ended_;
  if (open_) {
    endings_[task] = ending;
  }
  for (const TaskId successor : nodes_[task].successors) {
    satisfy(successor, ending);
  }
}

void Dependences::trigger(TaskId task, double time) {
  if (const std::optional<TaskId> dependent = nodes_[task].dependent) {
    satisfy(*dependent, {.trigger = time});
  }
}

void Dependences::satisfy(TaskId task, const Antecedents& by) {
  antecedents_[task].add(by);
  if (--nodes_[task].awaited == 0) {
    released_.push_back({task, antecedents_.extract(task).mapped()});
  }
}

std::optional<Dependences::Released> Dependences::take_released() {
  while (!released_.empty()) {
    const Released next = released_.back();
    released_.pop_back();
    const Task& task = tasks_[next.task];
    if (task.work) {
      return next;
    }
    Antecedents ending = next.antecedents;
    if (task.blocks_host) {
      ending = Antecedents::ready_at(ending.end);
      ending.host_resumed = ending.end;
    }
    end(next.task, ending);
  }
  return std::nullopt;
}

}  // namespace gpusim
