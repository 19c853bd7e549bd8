#include "graphs.hpp"

#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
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
void ask_driver(const char* name, Arguments... arguments) {
  auto* const function = driver_function<CUresult(Arguments...)>(name);
  if (function == nullptr || function(arguments...) != CUDA_SUCCESS) {
    throw Refusal(name);
  }
}

/// For the driver's functions that give a count first, and then that many nodes.
template <typename Handle>
std::vector<CUgraphNode> listed_nodes(const char* getter, Handle handle) {
  std::size_t count = 0;
  ask_driver(getter, handle, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) {
    ask_driver(getter, handle, nodes.data(), &count);
  }
  return nodes;
}

/// Journals the node with the edges into it, and returns the nodes that those come from.
std::vector<CUgraphNode> describe_node(CUgraphNode node) {
  journal("node", handle_name(node));
#if CUDA_VERSION >= 12030
  // Edges have types from CUDA 12.3 on, and the first version of this call refuses to hide them.
  constexpr const char* kTypedGetter = "cuGraphNodeGetDependencies_v2";
  if (driver_function<void()>(kTypedGetter) != nullptr) {
    std::size_t count = 0;
    ask_driver(kTypedGetter, node, static_cast<CUgraphNode*>(nullptr),
               static_cast<CUgraphEdgeData*>(nullptr), &count);
    std::vector<CUgraphNode> nodes(count);
    std::vector<CUgraphEdgeData> edges(count);
    if (count > 0) {
      ask_driver(kTypedGetter, node, nodes.data(), edges.data(), &count);
    }
    for (std::size_t index = 0; index < count; ++index) {
      journal("edge", handle_name(nodes[index]), handle_name(node),
              edges[index].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
    }
    return nodes;
  }
#endif
  std::vector<CUgraphNode> nodes = listed_nodes("cuGraphNodeGetDependencies", node);
  for (CUgraphNode before : nodes) {
    journal("edge", handle_name(before), handle_name(node), false);
  }
  return nodes;
}

/// The kernel's shape and name let the converter find the priority of the driver's copy of the
/// node.
void describe_priority(CUgraphNode node) {
  CUkernelNodeAttrValue value{};
  ask_driver("cuGraphKernelNodeGetAttribute", node, CU_KERNEL_NODE_ATTRIBUTE_PRIORITY, &value);
  CUDA_KERNEL_NODE_PARAMS kernel{};
  ask_driver("cuGraphKernelNodeGetParams_v2", node, &kernel);
  const char* const name =
      kernel_name(kernel.func != nullptr ? kernel.func : reinterpret_cast<CUfunction>(kernel.kern));
  journal("node-priority", handle_name(node), value.priority, kernel.gridDimX, kernel.gridDimY,
          kernel.gridDimZ, kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ,
          name != nullptr ? name : "?");
}

/// `parent` is the node that holds the graph, if it is a child graph.
void describe_graph(CUgraph graph, CUgraphNode parent, Instance& instance) {
  for (CUgraphNode node : listed_nodes("cuGraphGetNodes", graph)) {
    instance.described.insert(node);
    describe_node(node);
    if (parent != nullptr) {
      journal("child", handle_name(parent), handle_name(node));
    }
    CUgraphNodeType type{};
    ask_driver("cuGraphNodeGetType", node, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL && instance.uses_node_priorities) {
      describe_priority(node);
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      ask_driver("cuGraphChildGraphNodeGetGraph", node, &child);
      describe_graph(child, node, instance);
    }
  }
}

/// The driver's own copy of a node is asked only for its dependencies. Asking it for an attribute
/// crashes driver 580.
void describe_with_ancestors(CUgraphNode last, Instance& instance) {
  for (std::vector<CUgraphNode> pending{last}; !pending.empty();) {
    CUgraphNode node = pending.back();
    pending.pop_back();
    if (instance.described.insert(node).second) {
      const std::vector<CUgraphNode> before = describe_node(node);
      pending.insert(pending.end(), before.begin(), before.end());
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
    describe_graph(graph, nullptr, instance);
  } catch (const Refusal& refusal) {
    journal("unknown-edges", refusal.what());
  }
  release_journal();
}

void journal_node_launch(CUgraphExec handle, CUgraphNode node) {
  try {
    describe_with_ancestors(node, instance_of(handle));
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
