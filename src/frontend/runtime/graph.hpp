// CUDA graphs as the program builds them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/client/graph_protocol.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/work.hpp"

namespace gpusim::runtime {

using protocol::NodeType;

/// An edge, as the node that it leads to holds it.
struct Dependency {
  Handle from = 0;
  protocol::EdgeData data;

  /// cudaGraphDependencyTypeProgrammatic.
  bool is_programmatic() const { return data.type == 1; }
};

/// The value that decides a conditional node. Its handle is its address, at which kernels set it.
struct Condition {
  std::shared_ptr<GraphAllocation> word;
  std::optional<std::uint32_t> value_at_launch;
};

/// What a node does, apart from any graphs in it.
struct NodeAction {
  protocol::NodeRequest parameters;  ///< As the program reads them back.
  std::optional<Work> work;
  std::shared_ptr<GraphAllocation> memory;  ///< That it allocates, frees, or is decided by.

  NodeType type() const { return parameters.type; }
  KernelWork* kernel() { return work ? std::get_if<KernelWork>(&work->what) : nullptr; }
  /// Takes new parameters. A kernel keeps its attributes.
  void replace_with(NodeAction next);
};

struct GraphNode {
  NodeAction action;
  std::vector<Dependency> dependencies;
  std::vector<Handle> bodies;             ///< Its child graph, or those of a conditional node.
  std::map<int, std::string> attributes;  ///< The bytes of those that have no effect here.
  Handle original = 0;                    ///< The node that it was cloned from.
};

/// Something of the program's that is destroyed when nothing refers to it any more.
struct UserObject {
  Word destructor = 0;
  Word data = 0;
  Word references = 0;  ///< The program's own.
};

struct Graph {
  Handle handle = 0;
  std::map<Handle, GraphNode> nodes;  ///< In the order in which they were added.
  std::vector<Condition> conditions;
  std::map<std::shared_ptr<UserObject>, Word> user_objects;  ///< With its references to each.
  bool is_body = false;                                      ///< A node owns it.
  bool is_being_captured = false;

  bool has_node_of(NodeType type) const;
  bool has_memory_nodes() const {
    return has_node_of(NodeType::MemAlloc) || has_node_of(NodeType::MemFree);
  }
};

/// The program's graphs. A bad handle is an invalid value, as in CUDA.
class Graphs {
 public:
  explicit Graphs(Device& device) : device_(device) {}

  Graph& create();
  Graph& at(Handle graph) const { return graphs_.at(graph); }
  Graph& clone(const Graph& original);
  /// Also destroys the graphs in its nodes.
  void destroy(Handle graph);

  Graph& graph_of(Handle node) const;
  GraphNode& node(Handle node) const { return graph_of(node).nodes.at(node); }
  Handle add_node(Graph& graph, GraphNode node);
  void destroy_node(Handle node);
  /// Throws CudaError unless they are distinct nodes of the graph.
  static void check_dependencies(const Graph& graph, std::span<const Dependency> dependencies);

  Handles<UserObject> user_objects{Status::InvalidValue};
  /// Destroys the user objects and releases the memory that nothing refers to any more.
  void collect_garbage();

 private:
  Device& device_;
  Handles<Graph> graphs_{Status::InvalidValue};
  std::map<Handle, Handle> graph_of_node_;
  /// Apart from the handles of graphs, so that mixing the two up is an error.
  Handle last_node_ = Handle{1} << 40;
};

/// The graph's nodes, each after its dependencies and otherwise in the order of their addition.
/// Nothing if the edges form a cycle.
std::optional<std::vector<Handle>> dependency_order(const Graph& graph);

/// Pairs the program's two arrays. The second may be empty.
std::vector<Dependency> dependencies_from(std::span<const Handle> nodes,
                                          std::span<const protocol::EdgeData> data);

/// For a kernel, a copy, a memset, a host function, an event or an empty node. Throws CudaError.
NodeAction action_for(Call& call, const protocol::NodeRequest& request);
/// For work that a stream has captured.
NodeAction action_for(Device& device, const Work& work);

/// In Graphviz's language.
std::string graph_as_dot(const Graphs& graphs, const Graph& graph);

/// Lets a handler take a Graph& for a cudaGraph_t.
template <>
struct Argument<Graph> {
  static Graph& read(Call& call);
};

/// Lets a handler take a GraphNode& for a cudaGraphNode_t.
template <>
struct Argument<GraphNode> {
  static GraphNode& read(Call& call);
};

void add_graph_node_calls(Api& api);
void add_graph_capture_calls(Api& api);
void add_graph_exec_calls(Api& api);
void add_graph_memory_calls(Api& api);

}  // namespace gpusim::runtime
