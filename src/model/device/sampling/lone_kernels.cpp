#include "device/sampling/lone_kernels.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim {
namespace {

using Edges = std::vector<std::vector<TaskId>>;

bool runs_on_sms(const Task& task) {
  return task.work && task.work->kind != Work::Kind::OnEngine;
}

/// Goes through the tasks in an order in which `edges` lead back, and clears the flag of each from
/// which some earlier work for the SMs cannot be reached. It is enough to know whether any such
/// work is left that no other has reached, so each edge is followed once.
void require_order(std::span<const Task> tasks, const Edges& edges, std::span<const TaskId> order,
                   std::vector<bool>& lone) {
  std::vector<bool> reached(tasks.size());
  std::size_t unreached = 0;
  for (const TaskId task : order) {
    if (!runs_on_sms(tasks[task])) {
      continue;
    }
    for (std::vector<TaskId> open = edges[task]; !open.empty();) {
      const TaskId next = open.back();
      open.pop_back();
      if (reached[next]) {
        continue;
      }
      reached[next] = true;
      if (runs_on_sms(tasks[next])) {
        --unreached;
      } else {
        open.insert(open.end(), edges[next].begin(), edges[next].end());
      }
    }
    lone[task] = lone[task] && unreached == 0;
    ++unreached;
  }
}

}  // namespace

std::vector<bool> find_lone_kernels(std::span<const Task> tasks, TaskId first) {
  tasks = tasks.subspan(first);
  Edges before(tasks.size());
  Edges after(tasks.size());
  std::vector<bool> lone;
  for (TaskId id = 0; id < tasks.size(); ++id) {
    const auto follows = [&](TaskId earlier) {
      if (earlier >= first) {
        before[id].push_back(earlier - first);
        after[earlier - first].push_back(id);
      }
    };
    std::ranges::for_each(tasks[id].predecessors, follows);
    if (const std::optional<TaskId> primary = tasks[id].primary) {
      follows(*primary);
    }
    lone.push_back(runs_on_sms(tasks[id]));
  }
  std::vector<TaskId> order(tasks.size());
  std::iota(order.begin(), order.end(), TaskId{0});
  require_order(tasks, before, order, lone);
  std::ranges::reverse(order);
  require_order(tasks, after, order, lone);
  return lone;
}

}  // namespace gpusim
