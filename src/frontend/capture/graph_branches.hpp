// Covers a graph's tasks with chains, which a trace writes as the branches of its launch.
#pragma once

#include <span>
#include <vector>

#include "capture/graph_tasks.hpp"

namespace gpusim::capture {

struct BranchPlace {
  std::size_t branch = 0;           ///< From 0, in the order of their first tasks.
  std::vector<std::size_t> awaits;  ///< The tasks of other branches that it must wait for.
  bool is_awaited = false;
};

/// A place for each task. A task follows only tasks that it depends on, so the branches add no
/// order of their own, and a programmatic dependent directly follows its primary.
std::vector<BranchPlace> cover_with_branches(std::span<const GraphTask> tasks);

}  // namespace gpusim::capture
