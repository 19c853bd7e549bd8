// Executable graphs.
#pragma once

#include <set>
#include <vector>

#include "capture/graph_branches.hpp"
#include "runtime/graph.hpp"

namespace gpusim::runtime {

/// A snapshot of a graph, in an order in which it can run and with its branches in the trace.
struct GraphPlan {
  struct Step {
    Handle node = 0;
    Handle updated_from = 0;  ///< The node of another graph that last gave it its parameters.
    NodeAction action;
    std::vector<GraphPlan> bodies;
    bool is_enabled = true;
  };

  std::vector<Step> steps;
  // One of each for every step.
  std::vector<capture::GraphTask> tasks;
  std::vector<capture::BranchPlace> places;

  std::vector<Condition> conditions;
  std::set<std::shared_ptr<UserObject>> user_objects;
};

struct GraphExec {
  // As cudaGraphInstantiateFlags.
  static constexpr Word kAutoFree = 1;
  static constexpr Word kUpload = 2;
  static constexpr Word kNodePriority = 8;

  GraphPlan plan;
  Word flags = 0;
  Handle graph = 0;
};

/// Executes the nodes, and adds them to the trace as one launch of a graph.
void launch_graph(Device& device, Stream& stream, const GraphExec& exec, const Origin& origin);

}  // namespace gpusim::runtime
