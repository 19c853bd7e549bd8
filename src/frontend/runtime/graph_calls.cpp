// The calls on a graph's structure, and on user objects.
#include <algorithm>
#include <climits>

#include "runtime/areas.hpp"
#include "runtime/device.hpp"
#include "runtime/graph.hpp"
#include "runtime/reply.hpp"

namespace gpusim::runtime {
namespace {

using protocol::EdgeData;
using protocol::EdgeList;

Graphs& graphs_in(Call& call) {
  return call.device.part<Graphs>();
}

void destroy_graph(Call& call, Graph& graph) {
  require(!graph.is_body);
  require(!graph.is_being_captured, Status::IllegalState);
  graphs_in(call).destroy(graph.handle);
  graphs_in(call).collect_garbage();
}

/// The memory of such a graph's nodes is laid out by its edges.
void refuse_with_memory_nodes(const Graph& graph) {
  if (graph.has_memory_nodes()) {
    throw CudaError(Status::NotSupported,
                    "cannot remove anything from a graph that allocates or frees memory");
  }
}

void destroy_graph_node(Call& call, Handle node) {
  refuse_with_memory_nodes(graphs_in(call).graph_of(node));
  graphs_in(call).destroy_node(node);
  graphs_in(call).collect_garbage();
}

void find_in_clone(Call& /*call*/, Out<Handle> found, Handle original, Graph& clone) {
  const auto node = std::ranges::find_if(
      clone.nodes, [=](const auto& entry) { return entry.second.original == original; });
  require(original != 0 && node != clone.nodes.end());
  found = node->first;
}

/// Either every edge is added or removed, or none is.
void change_edges(Call& /*call*/, Graph& graph, const std::vector<Handle>& from,
                  const std::vector<Handle>& to, const std::vector<EdgeData>& data, bool adds) {
  if (!adds) {
    refuse_with_memory_nodes(graph);
  }
  const std::vector<Dependency> edges = dependencies_from(from, data);
  std::map<Handle, std::vector<Dependency>> changed;
  for (std::size_t place = 0; place < edges.size(); ++place) {
    require(graph.nodes.contains(to.at(place)) && to[place] != from[place]);
    std::vector<Dependency>& list =
        changed.try_emplace(to[place], graph.nodes.at(to[place]).dependencies).first->second;
    if (adds) {
      list.push_back(edges[place]);
    } else {
      require(std::erase_if(list, [&](const Dependency& old) { return old.from == from[place]; }) >
              0);
    }
  }
  for (const auto& [node, list] : changed) {
    Graphs::check_dependencies(graph, list);
  }
  for (auto& [node, list] : changed) {
    graph.nodes.at(node).dependencies = std::move(list);
  }
}

struct ListedEdge {
  Handle from = 0;
  Handle to = 0;
  EdgeData data;
};

/// A list of nodes is one of edges with only a `to`.
std::vector<ListedEdge> listed_edges(const Graphs& graphs, EdgeList list, Handle subject) {
  const bool of_node = list == EdgeList::Dependencies || list == EdgeList::Dependents;
  std::vector<ListedEdge> edges;
  const auto add_edges_to = [&](Handle handle, const GraphNode& node) {
    for (const Dependency& dependency : node.dependencies) {
      if (list != EdgeList::Dependents || dependency.from == subject) {
        edges.push_back({dependency.from, handle, dependency.data});
      }
    }
  };
  if (list == EdgeList::Dependencies) {
    add_edges_to(subject, graphs.node(subject));
    return edges;
  }
  for (const auto& [handle, node] :
       (of_node ? graphs.graph_of(subject) : graphs.at(subject)).nodes) {
    if (list != EdgeList::Nodes && list != EdgeList::Roots) {
      add_edges_to(handle, node);
    } else if (list == EdgeList::Nodes || node.dependencies.empty()) {
      edges.push_back({.to = handle});
    }
  }
  return edges;
}

/// With no array it only counts. Otherwise all `room` places are filled, the spare ones with zeros.
void list_edges(Call& call, EdgeList list, Handle subject, Word from, Word to, Word data, Word room,
                Out<Word> count) {
  std::vector<ListedEdge> edges = listed_edges(graphs_in(call), list, subject);
  if (from == 0 && to == 0) {
    count = edges.size();
    return;
  }
  constexpr Word kMostSparePlaces = 1 << 20;
  require(room > 0);
  const auto is_plain = [](const ListedEdge& edge) {
    return edge.data.type == 0 && edge.data.from_port == 0 && edge.data.to_port == 0;
  };
  require(data != 0 || std::ranges::all_of(edges, is_plain), Status::LossyQuery);
  count = std::min<Word>(room, edges.size());
  edges.resize(std::min(room, edges.size() + kMostSparePlaces));
  const auto write_column = [&]<typename T>(Word address, T ListedEdge::*member) {
    std::vector<T> column(edges.size());
    std::ranges::transform(edges, column.begin(), member);
    if (address != 0) {
      call.program.write(address, column);
    }
  };
  write_column(from, &ListedEdge::from);
  write_column(to, &ListedEdge::to);
  write_column(data, &ListedEdge::data);
}

void check_reference_count(Word count) {
  require(count > 0 && count <= INT_MAX);
}

void create_user_object(Call& call, Out<Handle> object, Word data, Word destructor, Word count,
                        unsigned flags) {
  constexpr unsigned kNoDestructorSync = 1;
  check_reference_count(count);
  require(destructor != 0 && flags == kNoDestructorSync);
  object = graphs_in(call).user_objects.add(
      std::make_shared<UserObject>(UserObject{destructor, data, count}));
}

void change_references(Word& references, Word count, bool retains) {
  check_reference_count(count);
  require(retains || count <= references);
  references = retains ? references + count : references - count;
}

void refer_to_user_object(Call& call, Handle object, Word count, bool retains) {
  change_references(graphs_in(call).user_objects.at(object).references, count, retains);
  graphs_in(call).collect_garbage();
}

void retain_in_graph(Call& call, Graph& graph, Handle handle, Word count, unsigned flags) {
  constexpr unsigned kMove = 1;
  const std::shared_ptr<UserObject>& object = graphs_in(call).user_objects.share(handle);
  check_reference_count(count);
  require(flags <= kMove);
  if (flags == kMove) {
    change_references(object->references, count, /*retains=*/false);
  }
  graph.user_objects[object] += count;
}

void release_from_graph(Call& call, Graph& graph, Handle object, Word count) {
  const auto held = graph.user_objects.find(graphs_in(call).user_objects.share(object));
  require(held != graph.user_objects.end());
  change_references(held->second, count, /*retains=*/false);
  if (held->second == 0) {
    graph.user_objects.erase(held);
  }
  graphs_in(call).collect_garbage();
}

}  // namespace

void add_graph_calls(Api& api) {
  api.add(
      "create graph", +[](Call& call, Out<Handle> graph, unsigned flags) {
        require(flags == 0);
        graph = graphs_in(call).create().handle;
      });
  api.add(
      "clone graph", +[](Call& call, Out<Handle> clone, Graph& graph) {
        clone = graphs_in(call).clone(graph).handle;
      });
  api.add(
      "graph as dot", +[](Call& call, Graph& graph, Reply text) {
        text.give(graph_as_dot(graphs_in(call), graph));
      });
  api.add("destroy graph", destroy_graph);
  api.add("destroy node", destroy_graph_node);
  api.add("find in clone", find_in_clone);
  api.add("change edges", change_edges);
  api.add("list edges", list_edges);
  api.add("create user object", create_user_object);
  api.add("refer to user object", refer_to_user_object);
  api.add("retain in graph", retain_in_graph);
  api.add("release from graph", release_from_graph);
  add_graph_node_calls(api);
  add_graph_capture_calls(api);
  add_graph_exec_calls(api);
  add_graph_memory_calls(api);
}

}  // namespace gpusim::runtime
