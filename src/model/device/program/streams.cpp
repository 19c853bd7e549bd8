#include "device/program/streams.hpp"

#include <utility>

namespace gpusim {

TaskId Streams::enqueue(std::uint64_t stream, const std::optional<Work>& work) {
  Task task{work, {host_}};
  const auto follow = [&](std::uint64_t other) {
    if (const auto last = last_.find(other); last != last_.end()) {
      task.predecessors.push_back(last->second);
    }
  };
  follow(stream);
  if (stream == 0) {
    for (const std::uint64_t other : std::exchange(ahead_of_default_, {})) {
      follow(other);
    }
  } else if (!non_blocking_.contains(stream)) {
    follow(0);
    ahead_of_default_.insert(stream);
  }
  return last_[stream] = add(std::move(task));
}

bool Streams::wait(std::uint64_t marker, std::uint64_t stream) {
  const auto record = markers_.find(marker);
  if (record == markers_.end()) {
    return false;
  }
  const TaskId waiting = enqueue(stream);
  tasks_[waiting].predecessors.push_back(record->second);
  return true;
}

bool Streams::synchronize_marker(std::uint64_t marker) {
  const auto record = markers_.find(marker);
  if (record == markers_.end()) {
    return false;
  }
  host_ = add({.predecessors = {host_, record->second}});
  return true;
}

void Streams::synchronize_device() {
  Task all{.predecessors = {host_}};
  for (const auto& [stream, last] : std::exchange(last_, {})) {
    all.predecessors.push_back(last);
  }
  host_ = add(std::move(all));
}

TaskId Streams::add(Task task) {
  tasks_.push_back(std::move(task));
  return tasks_.size() - 1;
}

}  // namespace gpusim
