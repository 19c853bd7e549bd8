#include "device/program/streams.hpp"

#include <utility>

namespace gpusim {

TaskId Streams::enqueue(std::uint64_t stream, const std::optional<Work>& work) {
  return append(stream, work, implied_predecessors(stream));
}

/// What a stream's next task follows, besides the stream's own last one.
std::vector<TaskId> Streams::implied_predecessors(std::uint64_t stream) {
  std::vector<TaskId> earlier;
  // What was queued after the host last waited follows that wait already.
  if (tail_of(stream).last.value_or(kProgramStart) <= host_) {
    earlier.push_back(host_);
  }
  const auto follow = [&](std::uint64_t other) {
    if (const auto tail = tails_.find(other); tail != tails_.end() && tail->second.last) {
      earlier.push_back(tail->second.last.value_or(kProgramStart));
    }
  };
  if (graph_) {
    if (!tail_of(stream).last) {
      earlier.push_back(graph_->start);
    }
  } else if (stream == 0) {
    for (const std::uint64_t other : std::exchange(ahead_of_default_, {})) {
      follow(other);
    }
  } else if (!non_blocking_.contains(stream)) {
    follow(0);
    ahead_of_default_.insert(stream);
  }
  return earlier;
}

TaskId Streams::append(std::uint64_t stream, const std::optional<Work>& work,
                       std::vector<TaskId> others) {
  Tail& tail = tail_of(stream);
  const bool is_kernel = work && work->kind == Work::Kind::Kernel;
  if (!work && tail.kernel) {
    tail.awaited.insert(tail.awaited.end(), others.begin(), others.end());
  }
  Task task{work, std::move(others), queue_of(stream)};
  if (is_kernel && tail.programmatic && tail.kernel && *tail.kernel >= sealed_) {
    task.primary = tail.kernel;
    task.predecessors.insert(task.predecessors.end(), tail.awaited.begin(), tail.awaited.end());
  } else if (tail.last) {
    task.predecessors.push_back(*tail.last);
  }
  const TaskId id = add(std::move(task));
  tail.last = id;
  if (work) {
    tail.kernel = is_kernel ? std::optional(id) : std::nullopt;
    tail.awaited.clear();
    tail.programmatic = tail.programmatic && !is_kernel;
  }
  return id;
}

Queue Streams::queue_of(std::uint64_t stream) const {
  const auto priority = [](const auto& priorities, std::uint64_t of, std::int32_t otherwise) {
    const auto found = priorities.find(of);
    return found != priorities.end() ? found->second : otherwise;
  };
  if (!graph_) {
    return {stream, 0, priority(priorities_, stream, 0)};
  }
  return {stream, graphs_,
          priority(graph_->priorities, stream, priority(priorities_, graph_->stream, 0))};
}

void Streams::set_priority(std::uint64_t stream, std::int32_t priority) {
  (graph_ ? graph_->priorities : priorities_)[stream] = priority;
}

void Streams::skip_kernel(std::uint64_t stream) {
  forget_last_kernel(stream);
  enqueue(stream);
}

/// The stream's next kernel cannot be a programmatic dependent.
void Streams::forget_last_kernel(std::uint64_t stream) {
  Tail& tail = tail_of(stream);
  tail = {tail.last};
}

void Streams::begin_graph(std::uint64_t stream) {
  const TaskId start = enqueue(stream);
  graph_ = Graph{stream, start};
  ++graphs_;
}

void Streams::end_graph() {
  const Graph graph = std::exchange(graph_, {}).value_or(Graph{});
  std::vector<TaskId> ends{host_};
  for (const auto& [branch, tail] : graph.branches) {
    ends.push_back(tail.last.value_or(graph.start));
  }
  forget_last_kernel(graph.stream);
  append(graph.stream, {}, std::move(ends));
}

std::optional<TaskId> Streams::record_of(std::uint64_t marker) const {
  const auto record = markers_.find(marker);
  return record != markers_.end() ? std::optional(record->second) : std::nullopt;
}

bool Streams::wait(std::uint64_t marker, std::uint64_t stream) {
  const std::optional<TaskId> record = record_of(marker);
  if (record) {
    wait_for_task(*record, stream);
  }
  return record.has_value();
}

void Streams::wait_for_task(TaskId task, std::uint64_t stream) {
  std::vector<TaskId> earlier = implied_predecessors(stream);
  earlier.push_back(task);
  append(stream, {}, std::move(earlier));
}

bool Streams::synchronize_marker(std::uint64_t marker) {
  const std::optional<TaskId> record = record_of(marker);
  if (record) {
    block_host({*record});
  }
  return record.has_value();
}

void Streams::synchronize_device() {
  std::vector<TaskId> ends;
  for (const auto& [stream, tail] : std::exchange(tails_, {})) {
    ends.push_back(tail.last.value_or(kProgramStart));
  }
  if (graph_) {
    for (const auto& [branch, tail] : std::exchange(graph_->branches, {})) {
      ends.push_back(tail.last.value_or(kProgramStart));
    }
  }
  block_host(std::move(ends));
}

void Streams::block_host(std::vector<TaskId> awaited) {
  awaited.push_back(host_);
  host_ = add({.predecessors = std::move(awaited), .blocks_host = true});
}

TaskId Streams::add(Task task) {
  tasks_.push_back(std::move(task));
  return tasks_.size() - 1;
}

}  // namespace gpusim
