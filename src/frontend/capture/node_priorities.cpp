#include "capture/node_priorities.hpp"

#include <fmt/core.h>

namespace gpusim::capture {
namespace {

std::string look_of(const std::string& name, const Dim3& grid, const Dim3& block) {
  return fmt::format("{} {} {} {} {} {} {}", name, grid.x, grid.y, grid.z, block.x, block.y,
                     block.z);
}

}  // namespace

void NodePriorities::Alike::add(std::int32_t priority) {
  priorities.push_back(priority);
  differ = differ || priority != priorities.front();
}

NodePriorities::NodePriorities(const Graph& graph) {
  for (const NodePriority& each : graph.priorities) {
    by_node_[each.node] = each.priority;
    by_look_[look_of(each.name, each.grid, each.block)].add(each.priority);
    all_.add(each.priority);
  }
}

std::optional<std::int32_t> NodePriorities::take(std::optional<std::size_t> node,
                                                 const KernelInfo& kernel) {
  if (!all_.differ) {
    return all_.priorities.empty() ? std::nullopt : std::optional(all_.priorities.front());
  }
  if (node && by_node_.contains(*node)) {
    return by_node_[*node];
  }
  Alike& alike = by_look_[look_of(kernel.name, kernel.grid, kernel.block)];
  had_to_guess_ = had_to_guess_ || alike.differ || alike.priorities.empty();
  if (alike.priorities.empty()) {
    return std::nullopt;
  }
  const std::int32_t priority = alike.priorities.front();
  alike.priorities.pop_front();
  return priority;
}

}  // namespace gpusim::capture
