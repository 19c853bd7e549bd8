// What each kind of node does, and the calls that add nodes and read or change their parameters.
#include <algorithm>
#include <cstring>

#include "base/bits.hpp"
#include "runtime/clusters.hpp"
#include "runtime/device.hpp"
#include "runtime/graph.hpp"
#include "runtime/reply.hpp"

namespace gpusim::runtime {
namespace {

using protocol::NodeRequest;

/// Describes captured work as the program would have in adding its node.
struct NodeDescriber {
  Device& device;

  static protocol::Size3 size_of(const Dim3& size) { return {size.x, size.y, size.z}; }

  protocol::Operand operand_of(const Region& region, const protocol::Extent& extent) const {
    const Word base = region.symbol != nullptr ? device.address_of(*region.symbol) : 0;
    const bool has_slices = region.pitch != 0 && region.slice_pitch != 0;
    return {.handle = base + region.start,
            .pitch = region.pitch,
            .rows = has_slices ? region.slice_pitch / region.pitch : extent.height};
  }

  bool is_on_device(const protocol::Operand& operand) const {
    const Allocation* const allocation = device.allocations.find(operand.handle);
    return device.allocations.nearest(operand.handle) != nullptr &&
           (allocation == nullptr || allocation->kind != MemoryKind::Pinned);
  }

  Handle handle_of(const std::shared_ptr<CudaEvent>& event) const {
    const auto& events = device.streams.events.all();
    const auto found =
        std::ranges::find_if(events, [&](const auto& entry) { return entry.second == event; });
    return found != events.end() ? found->first : 0;
  }

  NodeRequest operator()(const KernelWork& work) const {
    return {.type = NodeType::Kernel,
            .launch = {.function = work.function->handle,
                       .grid = size_of(work.geometry.grid),
                       .block = size_of(work.geometry.block),
                       .shared_bytes = work.geometry.dynamic_shared_bytes,
                       .arguments = work.arguments.size()}};
  }

  NodeRequest operator()(const CopyWork& work) const {
    protocol::CopyRequest copy{operand_of(work.to, work.extent), operand_of(work.from, work.extent),
                               work.extent};
    copy.kind = static_cast<protocol::CopyKind>((is_on_device(copy.from) ? 2 : 0) +
                                                (is_on_device(copy.to) ? 1 : 0));
    return {.type = NodeType::Memcpy, .copy = copy};
  }

  NodeRequest operator()(const MemsetWork& work) const {
    protocol::Extent extent = work.extent;
    extent.width /= work.element_bytes;
    return {.type = NodeType::Memset,
            .memset = {operand_of(work.to, extent), extent, work.value, work.element_bytes}};
  }

  NodeRequest operator()(const HostWork& work) const {
    return {NodeType::Host, work.function, work.data};
  }
  NodeRequest operator()(const RecordWork& work) const {
    return {NodeType::EventRecord, handle_of(work.event)};
  }
  NodeRequest operator()(const WaitWork& work) const {
    return {NodeType::WaitEvent, handle_of(work.event)};
  }
  NodeRequest operator()(const AllocateWork& work) const {
    return {NodeType::MemAlloc, work.pointer, device.allocations.nearest(work.pointer)->size};
  }
  NodeRequest operator()(const FreeWork& work) const { return {NodeType::MemFree, work.pointer}; }
  NodeRequest operator()(const PrefetchWork& /*work*/) const {
    throw CudaError(Status::NotSupported);
  }
};

bool encloses(const Graphs& graphs, const Graph& outer, const Graph& inner) {
  return &outer == &inner || std::ranges::any_of(outer.nodes, [&](const auto& entry) {
    return std::ranges::any_of(
        entry.second.bodies, [&](Handle body) { return encloses(graphs, graphs.at(body), inner); });
  });
}

Handle take_child(Graphs& graphs, const Graph& parent, const NodeRequest& request) {
  Graph& given = graphs.at(request.handle);
  require(request.moves_child ? !given.is_body && !encloses(graphs, given, parent)
                              : &given != &parent);
  Graph& child = request.moves_child ? given : graphs.clone(given);
  child.is_body = true;
  return child.handle;
}

GraphNode conditional_node(Call& call, const NodeRequest& request) {
  using enum protocol::ConditionType;
  constexpr Word kMostCases = 1 << 16;
  const Word most = request.condition == If ? 2 : request.condition == While ? 1 : kMostCases;
  require(request.condition >= If && request.condition <= Switch && request.value >= 1 &&
          request.value <= most);
  std::shared_ptr<GraphAllocation> word = call.device.part<GraphMemory>().search(request.handle);
  require(word != nullptr);
  GraphNode node{{.parameters = request, .memory = std::move(word)}};
  for (Word count = 0; count < request.value; ++count) {
    Graph& body = call.device.part<Graphs>().create();
    body.is_body = true;
    node.bodies.push_back(body.handle);
  }
  return node;
}

GraphNode node_for(Call& call, const Graph& graph, NodeRequest request) {
  Device& device = call.device;
  switch (request.type) {
    case NodeType::Graph:
      request.handle = take_child(device.part<Graphs>(), graph, request);
      return {.action = {request}, .bodies = {request.handle}};
    case NodeType::Conditional:
      return conditional_node(call, request);
    case NodeType::MemAlloc: {
      require(request.value != 0);
      const Word start =
          device.allocate(call.origin, MemoryKind::Device, request.value).buffer->start;
      return {action_for(device, {AllocateWork{start}, call.origin})};
    }
    case NodeType::MemFree:
      return {action_for(device, {FreeWork{request.handle}, call.origin})};
    default:
      return {action_for(call, request)};
  }
}

/// `pointer` is what an allocation node gives.
void add_graph_node(Call& call, Out<Handle> added, Graph& graph, const std::vector<Handle>& after,
                    const std::vector<protocol::EdgeData>& data, const NodeRequest& request,
                    OptionalOut<Word> pointer) {
  std::vector<Dependency> dependencies = dependencies_from(after, data);
  Graphs::check_dependencies(graph, dependencies);
  GraphNode node = node_for(call, graph, request);
  node.dependencies = std::move(dependencies);
  pointer = node.action.parameters.handle;
  added = call.device.part<Graphs>().add_node(graph, std::move(node));
}

void set_graph_node(Call& call, GraphNode& node, const NodeRequest& request) {
  require(request.type == node.action.type());
  node.action.replace_with(action_for(call, request));
}

/// The offset of each argument, and then the arguments.
void get_node_arguments(Call& /*call*/, GraphNode& node, Reply reply) {
  constexpr Word kAlignment = 16;
  const KernelWork* const kernel = node.action.kernel();
  require(kernel != nullptr);
  std::vector<std::uint8_t> bytes(kernel->arguments.size() * sizeof(Word));
  for (std::size_t place = 0; place < kernel->arguments.size(); ++place) {
    const Word offset = round_up<Word>(bytes.size(), kAlignment);
    std::memcpy(&bytes[place * sizeof offset], &offset, sizeof offset);
    bytes.resize(offset);
    bytes.insert(bytes.end(), kernel->arguments[place].begin(), kernel->arguments[place].end());
  }
  reply.give(bytes);
}

/// As cudaLaunchAttributeID.
enum NodeAttribute : int { CooperativeNode = 2, NodeCluster = 4, NodePriority = 8 };

KernelWork& kernel_in(GraphNode& node) {
  require(node.action.kernel() != nullptr);
  return *node.action.kernel();
}

void set_cluster(KernelWork& kernel, const std::string& value, const GpuConfig& gpu) {
  std::array<std::uint32_t, 3> sides{};
  require(value.size() >= sizeof sides);
  std::memcpy(sides.data(), value.data(), sizeof sides);
  ptx::Geometry geometry = kernel.geometry;
  geometry.cluster = Dim3{sides[0], sides[1], sides[2]};
  check_clusters(*kernel.function, geometry, gpu);
  kernel.geometry = geometry;
}

void set_node_attribute(Call& call, GraphNode& node, int attribute, const std::string& value) {
  KernelWork& kernel = kernel_in(node);
  std::int32_t number = 0;
  require(value.size() >= sizeof number);
  std::memcpy(&number, value.data(), sizeof number);
  if (attribute == CooperativeNode) {
    kernel.cooperative = number != 0;
  } else if (attribute == NodePriority) {
    kernel.priority = call.device.streams.clamp(number);
  } else {
    if (attribute == NodeCluster) {
      set_cluster(kernel, value, call.device.gpu);
    }
    node.attributes[attribute] = value;
  }
}

void get_node_attribute(Call& call, GraphNode& node, int attribute, protocol::Range target) {
  const KernelWork& kernel = kernel_in(node);
  require(target.address != 0 && target.bytes <= protocol::kWindowBytes);
  if (attribute == CooperativeNode || attribute == NodePriority) {
    const int number = attribute == NodePriority ? kernel.priority.value_or(0) : kernel.cooperative;
    call.program.write(target.address, std::vector{number});
    return;
  }
  const std::string& value = node.attributes[attribute];
  std::vector<std::uint8_t> bytes(value.begin(), value.end());
  bytes.resize(target.bytes);
  call.program.write(target.address, bytes);
}

void copy_node_attributes(Call& /*call*/, GraphNode& to, GraphNode& from) {
  kernel_in(to).cooperative = kernel_in(from).cooperative;
  kernel_in(to).priority = kernel_in(from).priority;
  to.attributes = from.attributes;
}

void create_condition(Call& call, Out<Word> handle, Graph& graph, std::uint32_t value,
                      unsigned flags) {
  constexpr unsigned kAssignDefault = 1;
  require(flags <= kAssignDefault);
  const Word start =
      call.device.allocations.allocate(MemoryKind::Device, sizeof value, "a graph's condition")
          .buffer->start;
  graph.conditions.push_back({call.device.part<GraphMemory>().adopt(start),
                              flags == kAssignDefault ? std::optional(value) : std::nullopt});
  handle = start;
}

}  // namespace

void NodeAction::replace_with(NodeAction next) {
  if (KernelWork* const replacement = next.kernel()) {
    replacement->cooperative = kernel()->cooperative;
    replacement->priority = kernel()->priority;
  }
  *this = std::move(next);
}

NodeAction action_for(Call& call, const NodeRequest& request) {
  Device& device = call.device;
  switch (request.type) {
    case NodeType::Kernel:
      return action_for(device, {kernel_work(call, request.launch), call.origin});
    case NodeType::Memcpy:
      return {request, Work{copy_work(device, request.copy), call.origin}};
    case NodeType::Memset:
      return {request, Work{memset_work(device, request.memset), call.origin}};
    case NodeType::Host:
      require(request.handle != 0);
      return {request, Work{HostWork{request.handle, request.value}, call.origin}};
    case NodeType::EventRecord:
      return {request, Work{RecordWork{device.streams.events.share(request.handle)}, call.origin}};
    case NodeType::WaitEvent:
      return {request, Work{WaitWork{device.streams.events.share(request.handle)}, call.origin}};
    case NodeType::Empty:
      return {request};
    default:
      throw CudaError(Status::InvalidValue);
  }
}

NodeAction action_for(Device& device, const Work& work) {
  NodeAction action{std::visit(NodeDescriber{device}, work.what), work};
  auto& memory = device.part<GraphMemory>();
  if (action.type() == NodeType::MemAlloc) {
    action.memory = memory.adopt(action.parameters.handle);
  } else if (action.type() == NodeType::MemFree) {
    action.memory = memory.search(action.parameters.handle);
    if (!action.memory) {
      throw CudaError(Status::InvalidValue, "frees memory in a graph that no graph has allocated");
    }
  }
  return action;
}

void add_graph_node_calls(Api& api) {
  api.add("add node", add_graph_node);
  api.add("set node", set_graph_node);
  api.add(
      "get node",
      +[](Call&, GraphNode& node, Out<NodeRequest> facts) { facts = node.action.parameters; });
  api.add(
      "node bodies", +[](Call&, GraphNode& node, Reply reply) { reply.give(node.bodies); });
  api.add("node arguments", get_node_arguments);
  api.add("set node attribute", set_node_attribute);
  api.add("get node attribute", get_node_attribute);
  api.add("copy node attributes", copy_node_attributes);
  api.add("create condition", create_condition);
}

}  // namespace gpusim::runtime
