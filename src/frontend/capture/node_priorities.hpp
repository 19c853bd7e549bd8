#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "capture/graph.hpp"

namespace gpusim::capture {

/// Finds the priorities of one graph launch's kernels. The driver's copy of a node does not say
/// which node it copies, so it is known by its kernel's name and shape.
class NodePriorities {
 public:
  explicit NodePriorities(const Graph& graph);

  /// Call it for each kernel in turn. Nothing if the kernel has the launch stream's priority.
  std::optional<std::int32_t> take(std::optional<std::size_t> node, const KernelInfo& kernel);
  /// Whether some kernel could have been any of several nodes with different priorities.
  bool had_to_guess() const { return had_to_guess_; }

 private:
  /// The priorities of nodes that look the same, in the graph's order.
  struct Alike {
    std::deque<std::int32_t> priorities;
    bool differ = false;

    void add(std::int32_t priority);
  };

  std::map<std::size_t, std::int32_t> by_node_;
  std::map<std::string, Alike> by_look_;
  Alike all_;
  bool had_to_guess_ = false;
};

}  // namespace gpusim::capture
