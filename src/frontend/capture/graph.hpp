// A CUDA graph, as the tracer described it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/kernel_info.hpp"

namespace gpusim::capture {

struct GraphNode {
  struct Edge {
    std::size_t from = 0;
    bool programmatic = false;
  };

  /// When the tracer described it. Once the program has destroyed a graph, the driver launches its
  /// own copies of the nodes, which the tracer can only find by following edges from those that
  /// run.
  enum class Seen : std::uint8_t { Never, AtInstantiation, AtLaunch };

  Seen seen = Seen::Never;
  std::vector<Edge> dependencies;
  std::optional<std::size_t> parent;  ///< The node whose child graph it is in.
  std::vector<std::size_t> children;
};

/// A kernel node of a graph that was instantiated to use its nodes' priorities.
struct NodePriority {
  std::size_t node = 0;
  std::int32_t priority = 0;
  Dim3 grid;
  Dim3 block;
  std::string name;
};

struct Graph {
  std::vector<GraphNode> nodes;
  std::vector<NodePriority> priorities;
  bool has_unknown_edges = false;  ///< The driver refused to describe some of it.
};

}  // namespace gpusim::capture
