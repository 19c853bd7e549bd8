// Graphs that are built node by node, updated, and allocate, for graphs.cu.
#pragma once

__device__ int on_device[kCount];

CASE(nodes_run_in_the_order_of_their_edges) {
  Rig rig;
  const cudaGraph_t graph = new_graph();
  int result[kCount] = {};
  cudaGraphNode_t read, write, set, empty;
  OK(cudaGraphAddMemcpyNodeFromSymbol(&read, graph, nullptr, 0, result, on_device, kBytes, 0,
                                      cudaMemcpyDeviceToHost));
  OK(cudaGraphAddMemcpyNodeToSymbol(&write, graph, nullptr, 0, on_device, rig.a, kBytes, 0,
                                    cudaMemcpyDeviceToDevice));
  const cudaGraphNode_t kernel = Step(rig.a, 2, 1).add_to(graph);
  const cudaMemsetParams fill = {rig.a, 0, 20, sizeof(int), kCount, 1};
  OK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  OK(cudaGraphAddEmptyNode(&empty, graph, &set, 1));
  const cudaGraphNode_t from[] = {empty, kernel, write};
  const cudaGraphNode_t to[] = {kernel, write, read};
  OK(cudaGraphAddDependencies(graph, from, to, NO_EDGE_DATA 3));
  rig.run(graph);
  EQUAL(result[kCount - 1], 41);

  cudaGraphNode_t found[3] = {read, read, read};
  size_t count = 3;
  OK(cudaGraphGetRootNodes(graph, found, &count));
  CHECK(count == 1 && found[0] == set && found[2] == nullptr);
  OK(cudaGraphNodeGetDependencies(kernel, found, NO_EDGE_DATA & count));
  CHECK(found[0] == empty);
  OK(cudaGraphNodeGetDependentNodes(kernel, found, NO_EDGE_DATA & count));
  CHECK(found[0] == write);
  cudaGraphNodeType type;
  OK(cudaGraphNodeGetType(set, &type));
  EQUAL(type, cudaGraphNodeTypeMemset);
  cudaMemsetParams given = {};
  OK(cudaGraphMemsetNodeGetParams(set, &given));
  CHECK(given.dst == rig.a && given.value == 20 && given.elementSize == 4 && given.width == kCount);

  OK(cudaGraphRemoveDependencies(graph, &write, &read, NO_EDGE_DATA 1));
  OK(cudaGraphDestroyNode(empty));
  EQUAL(edges_in(graph), 1);
  OK(cudaGraphDestroy(graph));
}

CASE(clones_and_children_are_copies) {
  Rig rig;
  const cudaGraph_t inner = new_graph();
  const cudaGraphNode_t first = Step(rig.a, 2, 1).add_to(inner);
  Step(rig.b, 1, 5).add_to(inner);
  const cudaGraph_t outer = new_graph();
  const cudaGraphNode_t before = Step(rig.a, 1, 10).add_to(outer);
  cudaGraphNode_t child;
  OK(cudaGraphAddChildGraphNode(&child, outer, &before, 1, inner));
  Step(rig.b, 3, 0).add_to(outer, child);

  cudaKernelNodeParams parameters = {};
  OK(cudaGraphKernelNodeGetParams(first, &parameters));
  CHECK(parameters.func == (void*)scale_and_add && parameters.blockDim.x == kCount);
  CHECK(*(int**)parameters.kernelParams[0] == rig.a && *(int*)parameters.kernelParams[1] == 2);
  OK(cudaGraphKernelNodeSetParams(first, Step(rig.a, 0, 0).get()));

  cudaGraph_t clone, embedded;
  cudaGraphNode_t twin;
  OK(cudaGraphClone(&clone, outer));
  OK(cudaGraphNodeFindInClone(&twin, child, clone));
  OK(cudaGraphChildGraphNodeGetGraph(twin, &embedded));
  EQUAL(nodes_in(embedded), 2);
  OK(cudaGraphDestroy(outer));
  rig.run(clone);
  EQUAL(rig.last_of(rig.a), 21);
  EQUAL(rig.last_of(rig.b), 15);
  rig.run(inner);
  EQUAL(rig.last_of(rig.a), 0);
}

CASE(executable_graphs_take_new_parameters) {
  Rig rig;
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = Step(rig.a, 1, 1).add_to(graph);
  const cudaGraphNode_t second = Step(rig.a, 10, 0).add_to(graph, first);
  const cudaGraphExec_t exec = exec_of(graph);
  OK(cudaGraphExecKernelNodeSetParams(exec, first, Step(rig.a, 1, 2).get()));
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 20);

  unsigned is_enabled = 1;
  OK(cudaGraphNodeSetEnabled(exec, second, 0));
  OK(cudaGraphNodeGetEnabled(exec, second, &is_enabled));
  EQUAL(is_enabled, 0);
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 22);

  cudaGraphNode_t node;
  cudaGraphExecUpdateResult result;
  rig.begin();
  rig.step(1, 100);
  rig.step(2, 0);
  const cudaGraph_t other = rig.end();
  OK(cudaGraphExecUpdate(exec, other, &node, &result));
  EQUAL(result, cudaGraphExecUpdateSuccess);
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 122);
  OK(cudaGraphNodeSetEnabled(exec, second, 1));

  Step(rig.a, 0, 0).add_to(other);
  FAILS(cudaGraphExecUpdate(exec, other, &node, &result), cudaErrorGraphExecUpdateFailure);
  EQUAL(result, cudaGraphExecUpdateErrorTopologyChanged);
  rig.begin();
  rig.step(1, 1);
  OK(cudaMemsetAsync(rig.a, 0, kBytes, rig.stream));
  FAILS(cudaGraphExecUpdate(exec, rig.end(), &node, &result), cudaErrorGraphExecUpdateFailure);
  EQUAL(result, cudaGraphExecUpdateErrorNodeTypeChanged);
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 444);
}

static size_t graph_memory() {
  size_t bytes = 0;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
  return bytes;
}

/// A graph that allocates an array, fills it with ones and adds it to `rig.a`.
static cudaGraph_t allocating_graph(Rig& rig, int*& own, bool frees) {
  rig.begin();
  OK(cudaMallocAsync(&own, kBytes, rig.stream));
  scale_and_add<<<1, kCount, 0, rig.stream>>>(own, 0, 1);
  sum_into<<<1, kCount, 0, rig.stream>>>(rig.a, own);
  if (frees) {
    OK(cudaFreeAsync(own, rig.stream));
  }
  return rig.end();
}

CASE(graphs_allocate_at_each_launch) {
  Rig rig;
  int* own = nullptr;
  const cudaGraphExec_t freeing = exec_of(allocating_graph(rig, own, true));
  EQUAL(graph_memory(), 0);
  rig.launch(freeing);
  rig.launch(freeing);
  EQUAL(graph_memory(), 32 << 20);
  OK(cudaDeviceGraphMemTrim(0));
  EQUAL(graph_memory(), 0);

  const cudaGraphExec_t keeping = exec_of(allocating_graph(rig, own, false));
  rig.launch(keeping);
  EQUAL(rig.last_of(own), 1);
  OK(cudaFree(own));
  rig.launch(keeping);
  const cudaGraph_t freer = new_graph();
  cudaGraphNode_t node;
  OK(cudaGraphAddMemFreeNode(&node, freer, nullptr, 0, own));
  rig.run(freer);
  rig.launch(keeping);
  OK(cudaGraphExecDestroy(keeping));
  EQUAL(rig.last_of(own), 1);
  OK(cudaFreeAsync(own, rig.stream));

  const cudaGraphExec_t automatic =
      exec_of(allocating_graph(rig, own, false), cudaGraphInstantiateFlagAutoFreeOnLaunch);
  rig.launch(automatic);
  rig.launch(automatic);
  OK(cudaFree(own));
  EQUAL(rig.last_of(rig.a), 7);
}

CASE(a_user_object_lasts_as_long_as_its_graphs) {
  static volatile int destroyed = 0;
  cudaUserObject_t object;
  OK(cudaUserObjectCreate(
      &object, nullptr, [](void*) { destroyed = destroyed + 1; }, 2,
      cudaUserObjectNoDestructorSync));
  const cudaGraph_t graph = new_graph();
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  const cudaGraphExec_t exec = exec_of(graph);
  OK(cudaUserObjectRelease(object, 1));
  OK(cudaGraphDestroy(graph));
  EQUAL(destroyed, 0);
  OK(cudaGraphExecDestroy(exec));
  // CUDA runs the destructor on a thread of its own.
  for (long spin = 0; spin < 2000000000 && destroyed == 0; ++spin) {
  }
  EQUAL(destroyed, 1);
}

#if CUDART_VERSION >= 12080 || !defined(__NVCC__)
__global__ void set_while_below(cudaGraphConditionalHandle handle, const int* value, int limit) {
  cudaGraphSetConditional(handle, *value < limit);
}

/// Returns its bodies.
static cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle,
                                    cudaGraphConditionalNodeType type, unsigned bodies) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, type, bodies, nullptr};
  cudaGraphNode_t node;
  OK(cudaGraphAddNode(&node, graph, nullptr, NO_EDGE_DATA 0, &parameters));
  return parameters.conditional.phGraph_out;
}

CASE(conditional_nodes) {
  Rig rig;
  const cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle again, which;
  OK(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  OK(cudaGraphConditionalHandleCreate(&which, graph, 0, cudaGraphCondAssignDefault));
  const cudaGraph_t body = add_conditional(graph, again, cudaGraphCondTypeWhile, 1)[0];
  OK(cudaStreamBeginCaptureToGraph(rig.stream, body, nullptr, nullptr, 0,
                                   cudaStreamCaptureModeGlobal));
  rig.step(2, 1);
  set_while_below<<<1, 1, 0, rig.stream>>>(again, rig.a, 20);
  CHECK(rig.end() == body);
  const cudaGraph_t* const arms = add_conditional(graph, which, cudaGraphCondTypeIf, 2);
  Step(rig.b, 1, 100).add_to(arms[0]);
  Step(rig.b, 1, 3).add_to(arms[1]);
  const cudaGraphExec_t exec = exec_of(graph);
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 31);
  rig.launch(exec);
  EQUAL(rig.last_of(rig.a), 63);
  EQUAL(rig.last_of(rig.b), 6);
}
#endif

LONE_CASE(bad_graphs) {
  Rig rig;
  cudaGraph_t graph = new_graph();
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  const cudaGraphNode_t first = Step(rig.a, 1, 1).add_to(graph);
  const cudaGraphNode_t second = Step(rig.a, 1, 1).add_to(graph, first);
  const cudaGraphNode_t twice[] = {first, first};
  FAILS(cudaGraphAddEmptyNode(&node, graph, twice, 2), cudaErrorInvalidValue);
  FAILS(cudaGraphAddEmptyNode(&node, new_graph(), &first, 1), cudaErrorInvalidValue);
  FAILS(cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1), cudaErrorInvalidValue);
  FAILS(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, rig.b), cudaErrorInvalidValue);
  OK(cudaGraphAddDependencies(graph, &second, &first, NO_EDGE_DATA 1));
  FAILS(cudaGraphInstantiateWithFlags(&exec, graph, 0), cudaErrorInvalidValue);

  int* own = nullptr;
  cudaGraph_t clone;
  graph = allocating_graph(rig, own, false);
  exec = exec_of(graph);
  rig.launch(exec);
  FAILS(cudaGraphLaunch(exec, rig.stream), cudaErrorInvalidValue);
  FAILS(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
  FAILS(cudaGraphInstantiateWithFlags(&exec, graph, 0), cudaErrorNotSupported);
  OK(cudaFree(own));
  FAILS(cudaFree(own), cudaErrorInvalidValue);
}

/// The node after the one that faults does not run.
LONE_CASE(fault_in_a_graph) {
  cudaStream_t stream;
  int* values = nullptr;
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&values, kBytes));
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t good = Step(values, 0, 1).add_to(graph);
  Step(values, 0, 1).add_to(graph, Step(nullptr, 0, 1).add_to(graph, good));
  OK(cudaGraphLaunch(exec_of(graph), stream));
  EQUAL(cudaStreamSynchronize(stream), cudaErrorIllegalAddress);
}

LONE_CASE(print_as_dot) {
  const cudaGraph_t graph = new_graph();
  cudaGraphNode_t empty;
  OK(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
  Step(nullptr, 1, 1).add_to(graph, empty);
  OK(cudaGraphDebugDotPrint(graph, "/dev/stdout", 0));
  FAILS(cudaGraphDebugDotPrint(graph, "/dev/null/graph.dot", 0), cudaErrorOperatingSystem);
}
