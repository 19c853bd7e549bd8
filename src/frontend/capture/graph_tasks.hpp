// Reduces a graph to the work that a trace holds of it, and the order within that work.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "capture/graph.hpp"

namespace gpusim::capture {

/// A kernel, copy or memset of one graph launch, and the node that it came from, if that is known.
struct NodeWork {
  std::optional<std::size_t> node;
  bool is_kernel = false;
};

struct GraphTask {
  std::optional<std::size_t> work;  ///< Its place in the work. A task with none only joins others.
  std::vector<std::size_t> after;   ///< The earlier tasks that must have ended, in ascending order.
  /// The earlier task of which it is a programmatic dependent. No other task has the same.
  std::optional<std::size_t> primary;
};

struct GraphTasks {
  std::vector<GraphTask> tasks;  ///< They keep the order of the work.
  bool edges_known = true;       ///< If not, the tasks are one chain.
  /// A kernel has several programmatic edges in or out, and only one of them is kept as such.
  bool lost_programmatic_edges = false;
};

/// Dependences pass through the nodes that have no work: empty ones, events, child graphs, and
/// kernels that are disabled or were not recorded.
GraphTasks tasks_of(const Graph& graph, std::span<const NodeWork> work);

}  // namespace gpusim::capture
