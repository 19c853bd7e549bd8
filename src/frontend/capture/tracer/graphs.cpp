#include "graphs.hpp"

#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "driver.hpp"
#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

struct Instance {
  bool uses_node_priorities = false;
  std::set<CUgraphNode> described;
};

struct Instances {
  std::mutex mutex;
  std::map<CUgraphExec, Instance> by_handle;
};

/// Never destroyed, since callbacks go on arriving while the process exits.
Instances& instances() {
  static auto* const all = new Instances;
  return *all;
}

/// The lock is not held while the driver is asked, since a launch may hold the driver's own. CUDA
/// lets only one thread use an instance at a time.
Instance& instance_of(CUgraphExec handle) {
  const std::scoped_lock lock(instances().mutex);
  return instances().by_handle[handle];
}

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws Refusal unless the driver has the function and it succeeds.
template <typename... Arguments>
void ask_driver(const std::string& name, Arguments... arguments) {
  auto* const function = driver_function<CUresult(Arguments...)>(name.c_str());
  if (function == nullptr || function(arguments...) != CUDA_SUCCESS) {
    throw Refusal(name);
  }
}

/// For the driver's functions that give a count first, and then that many nodes.
template <typename Handle>
std::vector<CUgraphNode> listed_nodes(const std::string& getter, Handle handle) {
  std::size_t count = 0;
  ask_driver(getter, handle, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) {
    ask_driver(getter, handle, nodes.data(), &count);
  }
  return nodes;
}

struct Neighbour {
  CUgraphNode node = nullptr;
  bool programmatic = false;
};

/// Edges have types from CUDA 12.3 on, where the getters have a second version.
std::vector<Neighbour> neighbours(const std::string& getter, CUgraphNode node) {
  std::vector<Neighbour> found;
#if CUDA_VERSION >= 12030
  if (const std::string typed = getter + "_v2"; driver_function<void()>(typed.c_str())) {
    std::size_t count = 0;
    ask_driver(typed, node, static_cast<CUgraphNode*>(nullptr),
               static_cast<CUgraphEdgeData*>(nullptr), &count);
    std::vector<CUgraphNode> nodes(count);
    std::vector<CUgraphEdgeData> edges(count);
    if (count > 0) {
      ask_driver(typed, node, nodes.data(), edges.data(), &count);
    }
    for (std::size_t index = 0; index < count; ++index) {
      found.push_back({nodes[index], edges[index].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC});
    }
    return found;
  }
#endif
  for (CUgraphNode other : listed_nodes(getter, node)) {
    found.push_back({other});
  }
  return found;
}

/// Adds the nodes that it touches or holds to `pending`.
void describe_node(CUgraphNode node, bool with_priority, std::vector<CUgraphNode>& pending) {
  CUgraphNodeType type{};
  ask_driver("cuGraphNodeGetType", node, &type);
  journal("node", handle_name(node));
  for (const auto& [before, programmatic] : neighbours("cuGraphNodeGetDependencies", node)) {
    journal("edge", handle_name(before), handle_name(node), programmatic);
    pending.push_back(before);
  }
  for (const Neighbour& after : neighbours("cuGraphNodeGetDependentNodes", node)) {
    pending.push_back(after.node);
  }
  if (type == CU_GRAPH_NODE_TYPE_KERNEL && with_priority) {
    CUkernelNodeAttrValue value{};
    ask_driver("cuGraphKernelNodeGetAttribute", node, CU_KERNEL_NODE_ATTRIBUTE_PRIORITY, &value);
    journal("node-priority", handle_name(node), value.priority);
  } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
    CUgraph child = nullptr;
    ask_driver("cuGraphChildGraphNodeGetGraph", node, &child);
    for (CUgraphNode member : listed_nodes("cuGraphGetNodes", child)) {
      journal("child", handle_name(node), handle_name(member));
      pending.push_back(member);
    }
  }
}

/// Describes each node that can be reached from these, unless it has been.
void describe_from(std::vector<CUgraphNode> pending, Instance& instance) {
  while (!pending.empty()) {
    CUgraphNode node = pending.back();
    pending.pop_back();
    if (instance.described.insert(node).second) {
      describe_node(node, instance.uses_node_priorities, pending);
    }
  }
}

}  // namespace

void journal_graph(CUgraphExec handle, CUgraph graph, std::optional<std::uint64_t> flags) {
  Instance& instance = instance_of(handle);
  instance.described.clear();
  if (flags) {
    instance.uses_node_priorities = (*flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) != 0;
  }
  hold_journal();
  journal("graph", handle_name(handle));
  try {
    describe_from(listed_nodes("cuGraphGetNodes", graph), instance);
  } catch (const Refusal& refusal) {
    journal("unknown-edges", refusal.what());
  }
  release_journal();
}

void journal_node_launch(CUgraphExec handle, CUgraphNode node) {
  try {
    describe_from({node}, instance_of(handle));
  } catch (const Refusal& refusal) {
    journal("unknown-edges", refusal.what());
  }
  journal("run-node", handle_name(node));
}

void forget_graph(CUgraphExec handle) {
  const std::scoped_lock lock(instances().mutex);
  instances().by_handle.erase(handle);
}

}  // namespace gpusim::capture::tracer
