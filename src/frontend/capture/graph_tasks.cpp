#include "capture/graph_tasks.hpp"

#include <algorithm>
#include <set>

namespace gpusim::capture {
namespace {

using Seen = GraphNode::Seen;

/// Whether a child graph comes before or after another node.
bool orders_child_graph(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const GraphNode& node) {
    return std::ranges::any_of(node.dependencies, [&](const GraphNode::Edge& edge) {
      return !node.children.empty() || !graph.nodes[edge.from].children.empty();
    });
  });
}

bool is_described(const Graph& graph, std::span<const NodeWork> work) {
  std::set<Seen> times;
  for (const NodeWork& each : work) {
    times.insert(each.node ? graph.nodes[*each.node].seen : Seen::Never);
  }
  if (graph.has_unknown_edges || times.size() != 1 || times.contains(Seen::Never)) {
    return false;
  }
  // The driver's copies of the nodes do not say which child graph they are in.
  return times.contains(Seen::AtInstantiation) || !orders_child_graph(graph);
}

/// Each node is two vertices, its start and its end, between which its work or child graph runs.
class TaskFinder {
 public:
  TaskFinder(const Graph& graph, std::span<const NodeWork> work)
      : graph_(graph), work_(work), vertices_(2 * graph.nodes.size()) {}

  /// Nothing if the work did not run in an order that the edges allow.
  std::optional<GraphTasks> find() {
    for (const NodeWork& each : work_) {
      vertices_[end_of(each.node.value_or(0))].state = State::AwaitsWork;
    }
    for (std::size_t place = 0; place < work_.size(); ++place) {
      if (!add_work(place)) {
        return std::nullopt;
      }
    }
    return std::move(found_);
  }

 private:
  enum class State : std::uint8_t { New, Open, AwaitsWork, Done };

  struct Vertex {
    State state = State::New;
    std::optional<std::size_t> task;  ///< When that has ended, the vertex is reached.
    bool is_kernel = false;
    bool is_primary = false;
  };

  static std::size_t start_of(std::size_t node) { return 2 * node; }
  static std::size_t end_of(std::size_t node) { return 2 * node + 1; }

  std::vector<std::size_t> inputs_of(std::size_t vertex) const {
    const GraphNode& node = graph_.nodes[vertex / 2];
    std::vector<std::size_t> inputs;
    if (vertex == end_of(vertex / 2)) {
      inputs.push_back(start_of(vertex / 2));
      std::ranges::transform(node.children, std::back_inserter(inputs), end_of);
      return inputs;
    }
    for (const GraphNode::Edge& edge : node.dependencies) {
      inputs.push_back(end_of(edge.from));
    }
    if (node.parent && inputs.empty()) {
      inputs.push_back(start_of(*node.parent));
    }
    return inputs;
  }

  /// The tasks that these vertices stand for, each once.
  std::vector<std::size_t> tasks_at(const std::vector<std::size_t>& vertices) const {
    std::set<std::size_t> tasks;
    for (const std::size_t vertex : vertices) {
      if (const std::optional<std::size_t> task = vertices_[vertex].task) {
        tasks.insert(*task);
      }
    }
    return {tasks.begin(), tasks.end()};
  }

  /// Gives a task to each of these vertices and to all before them. It fails at work that is yet to
  /// come and at a cycle. A graph may be too deep for recursion.
  bool resolve(std::vector<std::size_t> pending) {
    while (!pending.empty()) {
      Vertex& vertex = vertices_[pending.back()];
      if (vertex.state == State::AwaitsWork) {
        return false;
      }
      if (vertex.state == State::Done) {
        pending.pop_back();
        continue;
      }
      const std::vector<std::size_t> inputs = inputs_of(pending.back());
      if (vertex.state == State::New) {
        vertex.state = State::Open;
        pending.insert(pending.end(), inputs.begin(), inputs.end());
      } else if (!pass_through(vertex, inputs)) {
        return false;
      }
    }
    return true;
  }

  bool pass_through(Vertex& vertex, const std::vector<std::size_t>& inputs) {
    const auto is_done = [this](std::size_t input) {
      return vertices_[input].state == State::Done;
    };
    if (!std::ranges::all_of(inputs, is_done)) {
      return false;
    }
    vertex.state = State::Done;
    std::vector<std::size_t> after = tasks_at(inputs);
    if (after.size() == 1) {
      vertex.task = after.front();
    } else if (after.size() > 1) {
      vertex.task = found_.tasks.size();
      found_.tasks.push_back({.after = std::move(after)});
    }
    return true;
  }

  bool add_work(std::size_t place) {
    const std::size_t node = work_[place].node.value_or(0);
    const std::vector<std::size_t> inputs = inputs_of(start_of(node));
    if (vertices_[end_of(node)].state == State::Done || !resolve(inputs)) {
      return false;
    }
    GraphTask task{.work = place, .after = tasks_at(inputs)};
    if (work_[place].is_kernel) {
      task.primary = claim_primary(graph_.nodes[node]);
      std::erase(task.after, task.primary);
    }
    vertices_[end_of(node)] = {State::Done, found_.tasks.size(), work_[place].is_kernel};
    found_.tasks.push_back(std::move(task));
    return true;
  }

  std::optional<std::size_t> claim_primary(const GraphNode& node) {
    std::optional<std::size_t> primary;
    for (const GraphNode::Edge& edge : node.dependencies) {
      Vertex& before = vertices_[end_of(edge.from)];
      if (!edge.programmatic || !before.is_kernel) {
        continue;
      }
      if (primary || before.is_primary) {
        found_.lost_programmatic_edges = true;
      } else {
        before.is_primary = true;
        primary = before.task;
      }
    }
    return primary;
  }

  const Graph& graph_;
  std::span<const NodeWork> work_;
  std::vector<Vertex> vertices_;
  GraphTasks found_;
};

GraphTasks one_chain(std::size_t length) {
  GraphTasks chain{.edges_known = false};
  for (std::size_t place = 0; place < length; ++place) {
    chain.tasks.push_back({.work = place});
    if (place > 0) {
      chain.tasks.back().after = {place - 1};
    }
  }
  return chain;
}

}  // namespace

GraphTasks tasks_of(const Graph& graph, std::span<const NodeWork> work) {
  std::optional<GraphTasks> tasks;
  if (is_described(graph, work)) {
    tasks = TaskFinder(graph, work).find();
  }
  return tasks ? std::move(*tasks) : one_chain(work.size());
}

}  // namespace gpusim::capture
