// Adds nodes to graphs, and reads and changes their parameters.
#include "graph_requests.hpp"
#include "reply.hpp"

namespace {

/// Where a node is to be added.
struct NodePlace {
  const char* api;
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* after;
  size_t count;
  const cudaGraphEdgeData* data = nullptr;
};

cudaError_t add_node(const NodePlace& place, const NodeRequest& request,
                     void** allocated = nullptr) {
  return call(place.api, "add node", out(place.node), place.graph, items(place.after, place.count),
              edge_data(place.data, place.count), request, out(allocated));
}

/// Has `describe` fill in `result` if the node is of that type.
template <typename Result, typename Describe>
cudaError_t get_node(const char* api, cudaGraphNode_t node, NodeType type, Result* result,
                     Describe describe) {
  NodeRequest facts;
  const cudaError_t error = call(api, "get node", node, out(&facts));
  if (error != cudaSuccess || facts.type != type || result == nullptr) {
    return error != cudaSuccess ? error : fail(api, cudaErrorInvalidValue);
  }
  *result = describe(facts);
  return cudaSuccess;
}

cudaError_t get_node_handle(const char* api, cudaGraphNode_t node, NodeType type, void* result) {
  return get_node(api, node, type, static_cast<uint64_t*>(result),
                  [](const NodeRequest& facts) { return facts.handle; });
}

#if GPUSIM_API_VERSION >= 12020
cudaError_t add_any_node(const NodePlace& place, cudaGraphNodeParams* given) {
  const NodeRequest request = any_node(given);
  cudaError_t error =
      add_node(place, request, request.type == NodeType::MemAlloc ? &given->alloc.dptr : nullptr);
#if GPUSIM_API_VERSION >= 12030
  Reply* bodies = nullptr;
  if (error == cudaSuccess && request.type == NodeType::Conditional) {
    error = fetch(place.api, "node bodies", *place.node, bodies);
    given->conditional.phGraph_out = reinterpret_cast<cudaGraph_t*>(bodies->bytes);
  }
#endif
  return error;
}
#endif

}  // namespace

#define GPUSIM_LIST(...) __VA_ARGS__

/// The functions that add a node, set its parameters, and set them in an executable graph.
#define GPUSIM_ADDS_NODE(name, parameters, request)                                        \
  cudaError_t name(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, \
                   size_t count, GPUSIM_LIST parameters) {                                 \
    return add_node({__func__, node, graph, after, count}, request);                       \
  }
#define GPUSIM_SETS_NODE(name, parameters, request)                \
  cudaError_t name(cudaGraphNode_t node, GPUSIM_LIST parameters) { \
    return call(__func__, "set node", node, request);              \
  }
#define GPUSIM_SETS_EXEC_NODE(name, parameters, request)                                 \
  cudaError_t name(cudaGraphExec_t exec, cudaGraphNode_t node, GPUSIM_LIST parameters) { \
    return call(__func__, "set exec node", exec, node, request);                         \
  }
#define GPUSIM_NODE(kind, what, variant, parameters, request)                    \
  GPUSIM_ADDS_NODE(cudaGraphAdd##kind##Node##variant, parameters, request)       \
  GPUSIM_SETS_NODE(cudaGraph##kind##NodeSet##what##variant, parameters, request) \
  GPUSIM_SETS_EXEC_NODE(cudaGraphExec##kind##NodeSet##what##variant, parameters, request)

extern "C" {

GPUSIM_NODE(Kernel, Params, , (const cudaKernelNodeParams* given), kernel_node(given))
GPUSIM_NODE(Memset, Params, , (const cudaMemsetParams* given), memset_node(given))
GPUSIM_NODE(Host, Params, , (const cudaHostNodeParams* given), host_node(given))
GPUSIM_NODE(Memcpy, Params, , (const cudaMemcpy3DParms* given), copy_node(given))
GPUSIM_NODE(Memcpy, Params, 1D, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
            copy_node(pointer_operand(to), pointer_operand(from), bytes, kind))
GPUSIM_NODE(Memcpy, Params, ToSymbol,
            (const void* to, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
            copy_node(symbol_operand(to, offset), pointer_operand(from), bytes, kind))
GPUSIM_NODE(Memcpy, Params, FromSymbol,
            (void* to, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
            copy_node(pointer_operand(to), symbol_operand(from, offset), bytes, kind))
GPUSIM_NODE(EventRecord, Event, , (cudaEvent_t event), node_request(NodeType::EventRecord, event))
GPUSIM_NODE(EventWait, Event, , (cudaEvent_t event), node_request(NodeType::WaitEvent, event))
GPUSIM_ADDS_NODE(cudaGraphAddMemFreeNode, (void* pointer), node_request(NodeType::MemFree, pointer))
GPUSIM_ADDS_NODE(cudaGraphAddChildGraphNode, (cudaGraph_t child),
                 node_request(NodeType::Graph, child))
GPUSIM_SETS_EXEC_NODE(cudaGraphExecChildGraphNodeSetParams, (cudaGraph_t child),
                      node_request(NodeType::Graph, child))

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add_node({__func__, node, graph, after, count}, node_request(NodeType::Empty));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* given) {
  return given == nullptr
             ? fail(__func__, cudaErrorInvalidValue)
             : add_node({__func__, node, graph, after, count},
                        node_request(NodeType::MemAlloc, nullptr, given->bytesize), &given->dptr);
}

#if GPUSIM_API_VERSION >= 12020
GPUSIM_SETS_NODE(cudaGraphNodeSetParams, (cudaGraphNodeParams * given), any_node(given))
GPUSIM_SETS_EXEC_NODE(cudaGraphExecNodeSetParams, (cudaGraphNodeParams * given), any_node(given))

cudaError_t GPUSIM_WITH_EDGES(cudaGraphAddNode, _v2)(cudaGraphNode_t* node, cudaGraph_t graph,
                                                     const cudaGraphNode_t* after,
                                                     const cudaGraphEdgeData* data, size_t count,
                                                     cudaGraphNodeParams* given) {
  return add_any_node({__func__, node, graph, after, count, data}, given);
}

#if GPUSIM_API_VERSION < 13000
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t count, cudaGraphNodeParams* given) {
  return add_any_node({__func__, node, graph, after, count}, given);
}
#endif
#endif

cudaError_t cudaGraphConditionalHandleCreate(unsigned long long* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return call(__func__, "create condition", out(handle), graph, value, flags);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  static_assert(__builtin_offsetof(NodeRequest, type) == 0 && sizeof *type == sizeof(NodeType));
  return call(__func__, "get node", node, out(type));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* result) {
  Reply* reply = nullptr;
  const cudaError_t error = fetch(__func__, "node arguments", node, reply);
  if (error != cudaSuccess) {
    return error;
  }
  return get_node(__func__, node, NodeType::Kernel, result, [reply](const NodeRequest& facts) {
    const LaunchRequest& launch = facts.launch;
    void** const arguments = reinterpret_cast<void**>(reply->bytes);
    for (uint64_t place = 0; place < launch.arguments; ++place) {
      arguments[place] = reply->bytes + address_of(arguments[place]);
    }
    return cudaKernelNodeParams{pointer_at<void*>(launch.function),
                                dim3(launch.grid.x, launch.grid.y, launch.grid.z),
                                dim3(launch.block.x, launch.block.y, launch.block.z),
                                static_cast<unsigned>(launch.shared_bytes),
                                arguments,
                                nullptr};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* result) {
  return get_node(__func__, node, NodeType::Memcpy, result, [](const NodeRequest& facts) {
    const Extent& extent = facts.copy.extent;
    cudaMemcpy3DParms copy{};
    describe_end(facts.copy.from, extent, copy.srcArray, copy.srcPos, copy.srcPtr);
    describe_end(facts.copy.to, extent, copy.dstArray, copy.dstPos, copy.dstPtr);
    copy.extent = {extent.width, extent.height, extent.depth};
    copy.kind = static_cast<cudaMemcpyKind>(facts.copy.kind);
    return copy;
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* result) {
  return get_node(__func__, node, NodeType::Memset, result, [](const NodeRequest& facts) {
    const MemsetRequest& set = facts.memset;
    return cudaMemsetParams{pointer_at<void*>(set.to.handle),
                            set.to.pitch,
                            set.value,
                            set.element_bytes,
                            set.extent.width,
                            set.extent.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* result) {
  return get_node(__func__, node, NodeType::Host, result, [](const NodeRequest& facts) {
    return cudaHostNodeParams{pointer_at<cudaHostFn_t>(facts.handle),
                              pointer_at<void*>(facts.value)};
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* result) {
  return get_node(__func__, node, NodeType::MemAlloc, result, [](const NodeRequest& facts) {
    cudaMemAllocNodeParams allocation{};
    allocation.poolProps.allocType = cudaMemAllocationTypePinned;
    allocation.poolProps.location.type = cudaMemLocationTypeDevice;
    allocation.bytesize = facts.value;
    allocation.dptr = pointer_at<void*>(facts.handle);
    return allocation;
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return get_node_handle(__func__, node, NodeType::MemFree, pointer);
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return get_node_handle(__func__, node, NodeType::Graph, child);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_node_handle(__func__, node, NodeType::EventRecord, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_node_handle(__func__, node, NodeType::WaitEvent, event);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return call(__func__, "set node attribute", node, attribute, items(value, 1));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return call(__func__, "get node attribute", node, attribute, out(value));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return call(__func__, "copy node attributes", to, from);
}

}  // extern "C"
