#include <fmt/core.h>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "runtime/graph.hpp"

namespace gpusim::runtime {
namespace {

std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (character == '"' || character == '\\') {
      escaped += '\\';
    }
    escaped += character;
  }
  return escaped;
}

std::string dot_label(const NodeAction& action) {
  const protocol::NodeRequest& facts = action.parameters;
  const auto volume = [](const protocol::Extent& extent) {
    return extent.width * extent.height * extent.depth;
  };
  const auto size = [](const protocol::Size3& of) {
    return fmt::format("({}, {}, {})", of.x, of.y, of.z);
  };
  if (const auto* const kernel =
          action.work ? std::get_if<KernelWork>(&action.work->what) : nullptr) {
    return fmt::format("KERNEL\\n{}\\ngrid {}, block {}",
                       dot_escaped(short_kernel_name(kernel->function->name)),
                       size(facts.launch.grid), size(facts.launch.block));
  }
  switch (facts.type) {
    case NodeType::Memcpy:
      return "MEMCPY\\n" + count_of(volume(std::get<CopyWork>(action.work->what).extent), "byte");
    case NodeType::Memset:
      return "MEMSET\\n" +
             count_of(volume(facts.memset.extent) * facts.memset.element_bytes, "byte");
    case NodeType::MemAlloc:
      return "MEM_ALLOC\\n" + count_of(facts.value, "byte");
    case NodeType::MemFree:
      return "MEM_FREE";
    case NodeType::Host:
      return "HOST";
    case NodeType::Graph:
      return "GRAPH";
    case NodeType::WaitEvent:
      return "EVENT_WAIT";
    case NodeType::EventRecord:
      return "EVENT_RECORD";
    case NodeType::Conditional:
      return "CONDITIONAL";
    default:
      return "EMPTY";
  }
}

/// The graphs in a node are clusters inside that of the node's own graph.
void add_dot_cluster(const Graphs& graphs, const Graph& graph, const std::string& title,
                     std::string& text) {
  text += fmt::format("subgraph cluster_{} {{\nlabel=\"{}\";\n", graph.handle, title);
  std::size_t number = 0;
  for (const auto& [handle, node] : graph.nodes) {
    text += fmt::format("node_{} [shape=box, label=\"{}: {}\"];\n", handle, number,
                        dot_label(node.action));
    for (const Dependency& dependency : node.dependencies) {
      text += fmt::format("node_{} -> node_{}{};\n", dependency.from, handle,
                          dependency.is_programmatic() ? " [style=dashed]" : "");
    }
    for (const Handle body : node.bodies) {
      add_dot_cluster(graphs, graphs.at(body), fmt::format("in node {}", number), text);
    }
    ++number;
  }
  text += "}\n";
}

}  // namespace

std::string graph_as_dot(const Graphs& graphs, const Graph& graph) {
  std::string text = "digraph dot {\n";
  add_dot_cluster(graphs, graph, "graph", text);
  return text + "}\n";
}

}  // namespace gpusim::runtime
