// The structure of graphs, executable graphs, their memory, and user objects.
#include <stdio.h>

#include "api_version.hpp"
#include "reply.hpp"

namespace {

cudaError_t list_edges(const char* api, EdgeList list, const void* subject, cudaGraphNode_t* from,
                       cudaGraphNode_t* to, cudaGraphEdgeData* data, size_t* count) {
  const bool has_room = count != nullptr && (from != nullptr || to != nullptr);
  return call(api, "list edges", list, subject, from, to, data, has_room ? *count : 0, out(count));
}

cudaError_t change_edges(const char* api, cudaGraph_t graph, const cudaGraphNode_t* from,
                         const cudaGraphNode_t* to, const cudaGraphEdgeData* data, size_t count,
                         bool adds) {
  return call(api, "change edges", graph, items(from, count), items(to, count),
              edge_data(data, count), adds);
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call(__func__, "create graph", out(graph), flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, "destroy graph", graph);
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call(__func__, "clone graph", out(clone), graph);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
  return call(__func__, "find in clone", out(found), node, clone);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call(__func__, "destroy node", node);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  Reply* dot = nullptr;
  const cudaError_t error = path != nullptr ? fetch(__func__, "graph as dot", graph, dot)
                                            : fail(__func__, cudaErrorInvalidValue);
  if (error != cudaSuccess) {
    return error;
  }
  FILE* const file = fopen(path, "w");
  const bool is_written = file != nullptr && fputs(dot->bytes, file) >= 0;
  const bool is_closed = file != nullptr && fclose(file) == 0;
  return is_written && is_closed ? cudaSuccess : fail(__func__, cudaErrorOperatingSystem);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_edges(__func__, EdgeList::Nodes, graph, nullptr, nodes, nullptr, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_edges(__func__, EdgeList::Roots, graph, nullptr, nodes, nullptr, count);
}

cudaError_t GPUSIM_WITH_EDGES(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                                      cudaGraphNode_t* to, cudaGraphEdgeData* data,
                                                      size_t* count) {
  return list_edges(__func__, EdgeList::Edges, graph, from, to, data, count);
}

cudaError_t GPUSIM_WITH_EDGES(cudaGraphNodeGetDependencies,
                              _v2)(cudaGraphNode_t node, cudaGraphNode_t* from,
                                   cudaGraphEdgeData* data, size_t* count) {
  return list_edges(__func__, EdgeList::Dependencies, node, from, nullptr, data, count);
}

cudaError_t GPUSIM_WITH_EDGES(cudaGraphNodeGetDependentNodes,
                              _v2)(cudaGraphNode_t node, cudaGraphNode_t* to,
                                   cudaGraphEdgeData* data, size_t* count) {
  return list_edges(__func__, EdgeList::Dependents, node, nullptr, to, data, count);
}

cudaError_t GPUSIM_WITH_EDGES(cudaGraphAddDependencies,
                              _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                   const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                   size_t count) {
  return change_edges(__func__, graph, from, to, data, count, true);
}

cudaError_t GPUSIM_WITH_EDGES(cudaGraphRemoveDependencies,
                              _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                   const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                   size_t count) {
  return change_edges(__func__, graph, from, to, data, count, false);
}

#if GPUSIM_API_VERSION < 13000
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              size_t* count) {
  return list_edges(__func__, EdgeList::Edges, graph, from, to, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* from,
                                         size_t* count) {
  return list_edges(__func__, EdgeList::Dependencies, node, from, nullptr, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* to,
                                           size_t* count) {
  return list_edges(__func__, EdgeList::Dependents, node, nullptr, to, nullptr, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  return change_edges(__func__, graph, from, to, nullptr, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t count) {
  return change_edges(__func__, graph, from, to, nullptr, count, false);
}
#endif

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return call(__func__, "instantiate", out(exec), graph, flags, Range{});
}

#if GPUSIM_API_VERSION >= 12000
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                 unsigned long long flags) {
  return call(__func__, "instantiate", out(exec), graph, flags, Range{});
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  if (parameters == nullptr) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  parameters->errNode_out = nullptr;
  return call(__func__, "instantiate", out(exec), graph, parameters->flags,
              out(&parameters->result_out));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  if (outcome == nullptr) {
    return fail(__func__, cudaErrorInvalidValue);
  }
  *outcome = {cudaGraphExecUpdateError, nullptr, nullptr};
  return call(__func__, "update exec", exec, graph, out(&outcome->result),
              out(&outcome->errorNode));
}
#else
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                 cudaGraphNode_t* /*node*/, char* /*log*/, size_t /*log_bytes*/) {
  return call(__func__, "instantiate", out(exec), graph, 0, Range{});
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphNode_t* node,
                                cudaGraphExecUpdateResult* result) {
  return call(__func__, "update exec", exec, graph, out(result), out(node));
}
#endif

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return call(__func__, "launch graph", exec, stream);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return call(__func__, "upload graph", exec, stream);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags) {
  return call(__func__, "exec flags", exec, out(flags));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned on) {
  return call(__func__, "enable node", exec, node, on);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* on) {
  return call(__func__, "is node enabled", exec, node, out(on));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return call(__func__, "destroy exec", exec);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* bytes) {
  return call(__func__, "get graph memory", device, attribute, out(static_cast<uint64_t*>(bytes)));
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* bytes) {
  return bytes == nullptr ? fail(__func__, cudaErrorInvalidValue)
                          : call(__func__, "set graph memory", device, attribute,
                                 *static_cast<uint64_t*>(bytes));
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call(__func__, "trim graph memory", device);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destructor,
                                 unsigned count, unsigned flags) {
  return call(__func__, "create user object", out(object), data, destructor, count, flags);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return call(__func__, "refer to user object", object, count, true);
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return call(__func__, "refer to user object", object, count, false);
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return call(__func__, "retain in graph", graph, object, count, flags);
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return call(__func__, "release from graph", graph, object, count);
}

}  // extern "C"

GPUSIM_PER_THREAD(cudaGraphLaunch, _ptsz)
