#include "runtime/graph_exec.hpp"

#include <algorithm>

#include "runtime/device.hpp"
#include "runtime/graph_capture.hpp"

namespace gpusim::runtime {
namespace {

using protocol::UpdateResult;
using Step = GraphPlan::Step;

struct GraphExecs {
  Handles<GraphExec> handles{Status::InvalidValue};
};

Handles<GraphExec>& execs_in(Call& call) {
  return call.device.part<GraphExecs>().handles;
}

/// A trace has one programmatic edge into a kernel and one out of it. Others are ordinary edges.
void add_tasks(const Graph& graph, GraphPlan& plan) {
  std::map<Handle, std::size_t> place_of;
  std::set<std::size_t> primaries;
  for (const Step& step : plan.steps) {
    capture::GraphTask task;
    for (const Dependency& dependency : graph.nodes.at(step.node).dependencies) {
      const std::size_t before = place_of.at(dependency.from);
      const bool joins_kernels = step.action.type() == NodeType::Kernel &&
                                 plan.steps[before].action.type() == NodeType::Kernel;
      if (dependency.is_programmatic() && joins_kernels && !task.primary &&
          primaries.insert(before).second) {
        task.primary = before;
      } else {
        task.after.push_back(before);
      }
    }
    std::ranges::sort(task.after);
    place_of[step.node] = plan.tasks.size();
    plan.tasks.push_back(std::move(task));
  }
  plan.places = capture::cover_with_branches(plan.tasks);
}

GraphPlan plan_of(const Graphs& graphs, const Graph& graph) {
  const std::optional<std::vector<Handle>> order = dependency_order(graph);
  if (!order) {
    throw CudaError(Status::InvalidValue, "is given a graph whose edges form a cycle");
  }
  GraphPlan plan{.conditions = graph.conditions};
  for (const Handle handle : *order) {
    const GraphNode& node = graph.nodes.at(handle);
    Step& step = plan.steps.emplace_back(Step{.node = handle, .action = node.action});
    for (const Handle body : node.bodies) {
      step.bodies.push_back(plan_of(graphs, graphs.at(body)));
    }
  }
  add_tasks(graph, plan);
  for (const auto& [object, references] : graph.user_objects) {
    plan.user_objects.insert(object);
  }
  return plan;
}

/// `result` is a cudaGraphInstantiateResult.
void instantiate(Call& call, Out<Handle> exec, Graph& graph, Word flags, OptionalOut<int> result) {
  enum : int { Success, Error, InvalidStructure };
  result = dependency_order(graph) ? Error : InvalidStructure;
  require(flags < 2 * GraphExec::kNodePriority);
  require(!graph.is_being_captured, Status::StreamCaptureUnsupported);
  const auto is_of_graph = [&](const auto& entry) { return entry.second->graph == graph.handle; };
  if ((graph.has_memory_nodes() || graph.has_node_of(NodeType::Conditional)) &&
      std::ranges::any_of(execs_in(call).all(), is_of_graph)) {
    throw CudaError(Status::NotSupported,
                    "is given a graph that allocates, frees or has a conditional node, and so can "
                    "have only one executable graph at a time");
  }
  exec = execs_in(call).add(std::make_shared<GraphExec>(
      GraphExec{plan_of(call.device.part<Graphs>(), graph), flags, graph.handle}));
  result = Success;
}

Step* search_steps(GraphPlan& plan, Handle node) {
  for (Step& step : plan.steps) {
    if (step.node == node || step.updated_from == node) {
      return &step;
    }
    for (GraphPlan& body : step.bodies) {
      if (Step* const found = search_steps(body, node)) {
        return found;
      }
    }
  }
  return nullptr;
}

Step& step_of(Call& call, Handle exec, Handle node) {
  Step* const step = node != 0 ? search_steps(execs_in(call).at(exec).plan, node) : nullptr;
  if (step == nullptr) {
    throw CudaError(Status::InvalidValue, "is given a node that is not in the executable graph");
  }
  return *step;
}

struct Mismatch {
  UpdateResult result = UpdateResult::Success;
  Handle node = 0;
};

Mismatch compare_plans(const GraphPlan& old, const GraphPlan& next);

Mismatch compare_steps(const Step& old, const Step& next) {
  if (old.action.type() != next.action.type()) {
    return {UpdateResult::NodeTypeChanged, next.node};
  }
  if (old.bodies.size() != next.bodies.size() ||
      old.action.parameters.condition != next.action.parameters.condition) {
    return {UpdateResult::ParametersChanged, next.node};
  }
  for (std::size_t body = 0; body < old.bodies.size(); ++body) {
    if (const Mismatch found = compare_plans(old.bodies[body], next.bodies[body]);
        found.result != UpdateResult::Success) {
      return found;
    }
  }
  return {};
}

/// As in CUDA, nodes are paired by the order in which they were added.
Mismatch compare_plans(const GraphPlan& old, const GraphPlan& next) {
  if (old.steps.size() != next.steps.size()) {
    return {UpdateResult::TopologyChanged};
  }
  for (std::size_t place = 0; place < old.steps.size(); ++place) {
    if (old.tasks[place].after != next.tasks[place].after ||
        old.tasks[place].primary != next.tasks[place].primary) {
      return {UpdateResult::TopologyChanged, next.steps[place].node};
    }
    if (const Mismatch found = compare_steps(old.steps[place], next.steps[place]);
        found.result != UpdateResult::Success) {
      return found;
    }
  }
  return {};
}

void take_parameters(GraphPlan& plan, GraphPlan&& next) {
  for (std::size_t place = 0; place < plan.steps.size(); ++place) {
    Step& step = plan.steps[place];
    step.action = std::move(next.steps[place].action);
    step.updated_from = next.steps[place].node;
    for (std::size_t body = 0; body < step.bodies.size(); ++body) {
      take_parameters(step.bodies[body], std::move(next.steps[place].bodies[body]));
    }
  }
  plan.conditions = std::move(next.conditions);
  plan.user_objects = std::move(next.user_objects);
}

/// Changes nothing unless the graph has the plan's shape.
Mismatch update_plan(Call& call, GraphPlan& plan, const Graph& graph) {
  GraphPlan next = plan_of(call.device.part<Graphs>(), graph);
  const Mismatch mismatch = compare_plans(plan, next);
  if (mismatch.result == UpdateResult::Success) {
    take_parameters(plan, std::move(next));
  }
  return mismatch;
}

void update_exec(Call& call, Handle exec, Graph& graph, Out<UpdateResult> result,
                 OptionalOut<Handle> node) {
  const Mismatch mismatch = update_plan(call, execs_in(call).at(exec).plan, graph);
  result = mismatch.result;
  node = mismatch.node;
  require(mismatch.result == UpdateResult::Success, Status::GraphExecUpdateFailure);
  call.device.part<Graphs>().collect_garbage();
}

void set_exec_node(Call& call, Handle exec, Handle node, const protocol::NodeRequest& request) {
  Step& step = step_of(call, exec, node);
  require(request.type == step.action.type());
  if (request.type == NodeType::Graph) {
    const Graph& child = call.device.part<Graphs>().at(request.handle);
    require(update_plan(call, step.bodies.front(), child).result == UpdateResult::Success);
  } else {
    step.action.replace_with(action_for(call, request));
  }
}

bool& is_enabled(Call& call, Handle exec, Handle node) {
  Step& step = step_of(call, exec, node);
  const NodeType type = step.action.type();
  require(type == NodeType::Kernel || type == NodeType::Memcpy || type == NodeType::Memset);
  return step.is_enabled;
}

}  // namespace

void add_graph_exec_calls(Api& api) {
  api.add("instantiate", instantiate);
  api.add("update exec", update_exec);
  api.add("set exec node", set_exec_node);
  api.add(
      "launch graph", +[](Call& call, Handle exec, Stream& stream) {
        const GraphExec& launched = execs_in(call).at(exec);
        call.device.part<GraphCapture>().check_launch(stream);
        launch_graph(call.device, stream, launched, call.origin);
      });
  api.add(
      "upload graph",
      +[](Call& call, Handle exec, Stream& /*stream*/) { execs_in(call).at(exec); });
  api.add(
      "exec flags", +[](Call& call, Handle exec, Out<Word> flags) {
        flags = execs_in(call).at(exec).flags & ~GraphExec::kUpload;
      });
  api.add(
      "enable node",
      +[](Call& call, Handle exec, Handle node, bool on) { is_enabled(call, exec, node) = on; });
  api.add(
      "is node enabled", +[](Call& call, Handle exec, Handle node, Out<bool> on) {
        on = is_enabled(call, exec, node);
      });
  api.add(
      "destroy exec", +[](Call& call, Handle exec) {
        execs_in(call).erase(exec);
        call.device.part<Graphs>().collect_garbage();
      });
}

}  // namespace gpusim::runtime
