#include "runtime/graph.hpp"

#include <algorithm>
#include <set>

#include "runtime/device.hpp"

namespace gpusim::runtime {

bool Graph::has_node_of(NodeType type) const {
  return std::ranges::any_of(
      nodes, [type](const auto& entry) { return entry.second.action.type() == type; });
}

Graph& Graphs::create() {
  const auto graph = std::make_shared<Graph>();
  graph->handle = graphs_.add(graph);
  return *graph;
}

Graph& Graphs::clone(const Graph& original) {
  if (original.has_memory_nodes() || original.has_node_of(NodeType::Conditional)) {
    throw CudaError(Status::NotSupported,
                    "cannot copy a graph that allocates, frees or has a conditional node");
  }
  Graph& copy = create();
  copy.user_objects = original.user_objects;
  std::map<Handle, Handle> copy_of;
  for (const auto& [handle, node] : original.nodes) {
    GraphNode twin{.action = node.action, .attributes = node.attributes, .original = handle};
    for (const Handle body : node.bodies) {
      Graph& child = clone(at(body));
      child.is_body = true;
      twin.bodies.push_back(child.handle);
    }
    copy_of[handle] = add_node(copy, std::move(twin));
  }
  for (const auto& [handle, node] : original.nodes) {
    for (const Dependency& dependency : node.dependencies) {
      copy.nodes.at(copy_of[handle])
          .dependencies.push_back({copy_of[dependency.from], dependency.data});
    }
  }
  return copy;
}

void Graphs::destroy(Handle graph) {
  for (const auto& [handle, node] : at(graph).nodes) {
    for (const Handle body : node.bodies) {
      destroy(body);
    }
    graph_of_node_.erase(handle);
  }
  graphs_.erase(graph);
}

Graph& Graphs::graph_of(Handle node) const {
  const auto found = graph_of_node_.find(node);
  require(found != graph_of_node_.end());
  return at(found->second);
}

Handle Graphs::add_node(Graph& graph, GraphNode node) {
  const Handle handle = last_node_ += 16;
  graph.nodes.emplace(handle, std::move(node));
  graph_of_node_[handle] = graph.handle;
  return handle;
}

void Graphs::destroy_node(Handle node) {
  Graph& graph = graph_of(node);
  for (const Handle body : graph.nodes.at(node).bodies) {
    destroy(body);
  }
  graph.nodes.erase(node);
  graph_of_node_.erase(node);
  for (auto& [handle, other] : graph.nodes) {
    std::erase_if(other.dependencies, [node](const Dependency& each) { return each.from == node; });
  }
}

void Graphs::check_dependencies(const Graph& graph, std::span<const Dependency> dependencies) {
  std::set<Handle> seen;
  for (const Dependency& dependency : dependencies) {
    if (!graph.nodes.contains(dependency.from)) {
      throw CudaError(Status::InvalidValue, "is given a dependency that is no node of that graph");
    }
    if (!seen.insert(dependency.from).second) {
      throw CudaError(Status::InvalidValue, "is given the same dependency twice");
    }
  }
}

void Graphs::collect_garbage() {
  device_.part<GraphMemory>().release_unused();
  std::map<Handle, UserObject> unused;
  for (const auto& [handle, object] : user_objects.all()) {
    if (object->references == 0 && object.use_count() == 1) {
      unused[handle] = *object;
    }
  }
  for (const auto& [handle, object] : unused) {
    user_objects.erase(handle);
    device_.program.run(object.destructor, object.data);
  }
}

std::optional<std::vector<Handle>> dependency_order(const Graph& graph) {
  std::map<Handle, std::size_t> awaited;
  std::map<Handle, std::vector<Handle>> dependents;
  std::set<Handle> ready;
  for (const auto& [handle, node] : graph.nodes) {
    awaited[handle] = node.dependencies.size();
    for (const Dependency& dependency : node.dependencies) {
      dependents[dependency.from].push_back(handle);
    }
    if (node.dependencies.empty()) {
      ready.insert(handle);
    }
  }
  std::vector<Handle> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const Handle dependent : dependents[order.back()]) {
      if (--awaited[dependent] == 0) {
        ready.insert(dependent);
      }
    }
  }
  return order.size() == graph.nodes.size() ? std::optional(order) : std::nullopt;
}

std::vector<Dependency> dependencies_from(std::span<const Handle> nodes,
                                          std::span<const protocol::EdgeData> data) {
  std::vector<Dependency> dependencies;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    dependencies.push_back(
        {nodes[place], place < data.size() ? data[place] : protocol::EdgeData{}});
  }
  return dependencies;
}

Graph& Argument<Graph>::read(Call& call) {
  return call.device.part<Graphs>().at(Argument<Handle>::read(call));
}

GraphNode& Argument<GraphNode>::read(Call& call) {
  return call.device.part<Graphs>().node(Argument<Handle>::read(call));
}

}  // namespace gpusim::runtime
