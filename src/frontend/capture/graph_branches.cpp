#include "capture/graph_branches.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace gpusim::capture {
namespace {

class BranchCover {
 public:
  explicit BranchCover(std::span<const GraphTask> tasks)
      : tasks_(tasks), is_primary_(tasks.size()) {
    for (const GraphTask& task : tasks) {
      if (task.primary) {
        is_primary_[*task.primary] = true;
      }
    }
  }

  std::vector<BranchPlace> cover() {
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      const std::size_t branch = choose_branch(tasks_[task]);
      places_.push_back({.branch = branch});
      add_waits(task);
      branches_[branch].last = task;
    }
    return std::move(places_);
  }

 private:
  /// One branch's wait for another.
  struct Join {
    std::size_t awaited = 0;
    std::size_t waiting = 0;
  };

  struct Branch {
    std::size_t last = 0;
    std::map<std::size_t, Join> joins;  ///< The latest with each other branch.
  };

  /// Whether any task that depends on this one may come next on its branch.
  bool can_follow(std::size_t task) const {
    return branches_[places_[task].branch].last == task && !is_primary_[task];
  }

  std::size_t choose_branch(const GraphTask& task) {
    if (task.primary) {
      return places_[*task.primary].branch;
    }
    std::size_t lowest = branches_.size();
    for (const std::size_t before : task.after) {
      if (can_follow(before)) {
        lowest = std::min(lowest, places_[before].branch);
      }
    }
    if (lowest == branches_.size()) {
      lowest = joined_branch(task).value_or(lowest);
    }
    branches_.resize(std::max(branches_.size(), lowest + 1));
    return lowest;
  }

  /// A branch that was joined before the task forks, so that a graph which forks again and again
  /// needs no more branches than it is wide.
  std::optional<std::size_t> joined_branch(const GraphTask& task) const {
    for (const std::size_t before : task.after) {
      for (const auto& [branch, join] : branches_[places_[before].branch].joins) {
        if (join.waiting <= before && can_follow(join.awaited)) {
          return branch;
        }
      }
    }
    return std::nullopt;
  }

  /// A wait for a task is also one for those before it on its branch, so the latest come first.
  void add_waits(std::size_t task) {
    BranchPlace& place = places_[task];
    const std::vector<std::size_t>& after = tasks_[task].after;
    for (std::size_t left = after.size(); left > 0; --left) {
      const std::size_t before = after[left - 1];
      const std::size_t other = places_[before].branch;
      std::map<std::size_t, Join>& joins = branches_[place.branch].joins;
      const auto earlier = joins.find(other);
      if (other != place.branch && (earlier == joins.end() || earlier->second.awaited < before)) {
        joins[other] = {before, task};
        place.awaits.push_back(before);
        places_[before].is_awaited = true;
      }
    }
    std::ranges::reverse(place.awaits);
  }

  std::span<const GraphTask> tasks_;
  std::vector<bool> is_primary_;
  std::vector<Branch> branches_;
  std::vector<BranchPlace> places_;
};

}  // namespace

std::vector<BranchPlace> cover_with_branches(std::span<const GraphTask> tasks) {
  return BranchCover(tasks).cover();
}

}  // namespace gpusim::capture
