// Stream capture, for graphs.cu.
#pragma once

static cudaStreamCaptureStatus capture_status(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  OK(cudaStreamIsCapturing(stream, &status));
  return status;
}

static void end_spoiled_capture(cudaStream_t stream) {
  cudaGraph_t graph = (cudaGraph_t)8;
  EQUAL(capture_status(stream), cudaStreamCaptureStatusInvalidated);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  CHECK(graph == nullptr);
  EQUAL(capture_status(stream), cudaStreamCaptureStatusNone);
}

CASE(captured_work_runs_only_when_launched) {
  Rig rig;
  int* host = nullptr;
  OK(cudaMallocHost(&host, kBytes));
  int calls = 0;
  rig.begin();
  EQUAL(capture_status(rig.stream), cudaStreamCaptureStatusActive);
  OK(cudaMemsetAsync(rig.b, 0, kBytes, rig.stream));
  rig.step(2, 1);
  OK(cudaMemcpyAsync(host, rig.a, kBytes, cudaMemcpyDeviceToHost, rig.stream));
  OK(cudaLaunchHostFunc(
      rig.stream, [](void* count) { ++*(int*)count; }, &calls));
  const cudaGraph_t graph = rig.end();
  EQUAL(rig.last_of(rig.a) + calls, 0);
  EQUAL(nodes_in(graph), 4);
  EQUAL(edges_in(graph), 3);

  cudaGraphNode_t nodes[4];
  size_t count = 4;
  OK(cudaGraphGetNodes(graph, nodes, &count));
  cudaMemcpy3DParms copy = {};
  OK(cudaGraphMemcpyNodeGetParams(nodes[2], &copy));
  CHECK(copy.dstPtr.ptr == host && copy.srcPtr.ptr == rig.a && copy.extent.width == kBytes);
  EQUAL(copy.kind, cudaMemcpyDeviceToHost);

  const cudaGraphExec_t exec = exec_of(graph);
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphUpload(exec, rig.stream));
  for (int round = 0; round < 3; ++round) {
    rig.launch(exec);
  }
  EQUAL(host[5], 7);
  EQUAL(calls, 3);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaFreeHost(host));
}

CASE(fork_and_join) {
  Rig rig;
  cudaStream_t side;
  OK(cudaStreamCreate(&side));
  const cudaEvent_t event = new_event();
  rig.begin();
  rig.step(1, 1);
  OK(cudaEventRecord(event, rig.stream));
  OK(cudaStreamWaitEvent(side, event, 0));
  EQUAL(capture_status(side), cudaStreamCaptureStatusActive);
  scale_and_add<<<1, kCount, 0, side>>>(rig.b, 1, 10);
  rig.step(3, 0);
  OK(cudaEventRecord(event, side));
  OK(cudaStreamWaitEvent(rig.stream, event, 0));
  sum_into<<<1, kCount, 0, rig.stream>>>(rig.a, rig.b);
  const cudaGraph_t graph = rig.end();
  EQUAL(capture_status(side), cudaStreamCaptureStatusNone);
  EQUAL(nodes_in(graph), 4);
  EQUAL(edges_in(graph), 4);
  rig.run(graph);
  EQUAL(rig.last_of(rig.a), 13);
  rig.run(graph);
  EQUAL(rig.last_of(rig.a), 62);
}

CASE(nodes_added_during_a_capture) {
  Rig rig;
  rig.begin();
  rig.step(1, 2);
  cudaStreamCaptureStatus status;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* after = nullptr;
  size_t count = 0;
#if CUDART_VERSION >= 13000
  OK(cudaStreamGetCaptureInfo(rig.stream, &status, &id, &graph, &after, nullptr, &count));
#else
  OK(cudaStreamGetCaptureInfo_v2(rig.stream, &status, &id, &graph, &after, &count));
#endif
  EQUAL(count, 1);
  CHECK(id != 0);
  cudaGraphNode_t node = Step(rig.a, 5, 0).add_to(graph, after[0]);
  OK(cudaStreamUpdateCaptureDependencies(rig.stream, &node, NO_EDGE_DATA 1,
                                         cudaStreamSetCaptureDependencies));
  rig.step(1, 1);
  CHECK(rig.end() == graph);
  EQUAL(edges_in(graph), 2);
  rig.run(graph);
  EQUAL(rig.last_of(rig.a), 11);
}

CASE(events_in_a_graph_time_its_nodes) {
  Rig rig;
  const cudaEvent_t start = new_event();
  const cudaEvent_t stop = new_event();
  rig.begin();
  OK(cudaEventRecordWithFlags(start, rig.stream, cudaEventRecordExternal));
  rig.step(1, 1);
  OK(cudaEventRecordWithFlags(stop, rig.stream, cudaEventRecordExternal));
  const cudaGraph_t graph = rig.end();
  EQUAL(nodes_in(graph), 3);
  rig.run(graph);
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds > 0.001f && milliseconds < 1);
}

CASE(launch_attributes) {
  Rig rig;
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributePriority;
  attributes[1].val.priority = -2;
  const cudaLaunchConfig_t config = {dim3(1), dim3(kCount), 0, rig.stream, attributes, 2};
  rig.begin();
  rig.step(1, 1);
  OK(cudaLaunchKernelEx(&config, scale_and_add, rig.b, 1, 1));
  const cudaGraph_t graph = rig.end();

  cudaGraphNode_t nodes[2];
  size_t count = 2;
  cudaKernelNodeAttrValue value = {};
  OK(cudaGraphGetNodes(graph, nodes, &count));
  OK(cudaGraphKernelNodeGetAttribute(nodes[1], cudaKernelNodeAttributePriority, &value));
  EQUAL(value.priority, -2);
  rig.launch(exec_of(graph));
  rig.launch(exec_of(graph, cudaGraphInstantiateFlagUseNodePriority));
  EQUAL(rig.last_of(rig.b), 2);
}

CASE(relaxed_capture_allows_allocation) {
  Rig rig;
  int* more = nullptr;
  rig.begin(cudaStreamCaptureModeRelaxed);
  OK(cudaMalloc(&more, kBytes));
  EQUAL(nodes_in(rig.end()), 0);
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  rig.begin();
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  EQUAL(mode, cudaStreamCaptureModeGlobal);
  OK(cudaMalloc(&more, kBytes));
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  EQUAL(nodes_in(rig.end()), 0);
}

LONE_CASE(calls_that_spoil_a_capture) {
  Rig rig;
  cudaGraph_t graph = nullptr;
  int* more = nullptr;
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal),
        cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(rig.stream, &graph), cudaErrorIllegalState);

  rig.begin();
  FAILS(cudaStreamBeginCapture(rig.stream, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
  FAILS(cudaStreamSynchronize(rig.stream), cudaErrorStreamCaptureUnsupported);
  rig.step(1, 1);
  EQUAL(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
  end_spoiled_capture(rig.stream);

  rig.begin();
  FAILS(cudaMalloc(&more, kBytes), cudaErrorStreamCaptureUnsupported);
  end_spoiled_capture(rig.stream);

  rig.begin();
  FAILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  end_spoiled_capture(rig.stream);

  rig.begin();
  FAILS(cudaMemcpy(rig.a, rig.b, kBytes, cudaMemcpyDeviceToDevice), cudaErrorStreamCaptureImplicit);
  end_spoiled_capture(rig.stream);

  rig.begin();
  FAILS(cudaStreamAddCallback(
            rig.stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0),
        cudaErrorStreamCaptureUnsupported);
  end_spoiled_capture(rig.stream);

  rig.begin();
  rig.step(1, 1);
  const cudaGraphExec_t exec = exec_of(rig.end());
  rig.begin();
  FAILS(cudaGraphLaunch(exec, rig.stream), cudaErrorStreamCaptureUnsupported);
  end_spoiled_capture(rig.stream);

  OK(cudaMallocManaged(&more, kBytes));
  rig.begin();
#if CUDART_VERSION >= 13000
  FAILS(cudaMemPrefetchAsync(more, kBytes, {cudaMemLocationTypeDevice, 0}, 0, rig.stream),
        cudaErrorStreamCaptureUnsupported);
#else
  FAILS(cudaMemPrefetchAsync(more, kBytes, 0, rig.stream), cudaErrorStreamCaptureUnsupported);
#endif
  end_spoiled_capture(rig.stream);
  EQUAL(rig.last_of(rig.a), 0);
}

LONE_CASE(events_that_spoil_a_capture) {
  Rig rig;
  cudaStream_t side;
  OK(cudaStreamCreate(&side));
  const cudaEvent_t event = new_event();
  cudaGraph_t graph = nullptr;

  rig.begin();
  OK(cudaStreamWaitEvent(rig.stream, event, 0));
  EQUAL(nodes_in(rig.end()), 0);

  OK(cudaEventRecord(event, side));
  OK(cudaEventSynchronize(event));
  rig.begin();
  FAILS(cudaStreamWaitEvent(rig.stream, event, 0), cudaErrorStreamCaptureIsolation);
  end_spoiled_capture(rig.stream);

  rig.begin();
  OK(cudaEventRecord(event, rig.stream));
  FAILS(cudaEventQuery(event), cudaErrorCapturedEvent);
  end_spoiled_capture(rig.stream);

  rig.begin();
  OK(cudaEventRecord(event, rig.stream));
  OK(cudaStreamWaitEvent(side, event, 0));
  scale_and_add<<<1, kCount, 0, side>>>(rig.b, 1, 1);
  FAILS(cudaStreamEndCapture(rig.stream, &graph), cudaErrorStreamCaptureUnjoined);
  EQUAL(capture_status(side), cudaStreamCaptureStatusNone);

  rig.begin();
  OK(cudaEventRecord(event, rig.stream));
  OK(cudaStreamWaitEvent(side, event, 0));
  FAILS(cudaStreamEndCapture(side, &graph), cudaErrorStreamCaptureUnmatched);
  end_spoiled_capture(rig.stream);

  rig.begin();
  OK(cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(event, rig.stream));
  FAILS(cudaStreamWaitEvent(side, event, 0), cudaErrorStreamCaptureMerge);
  end_spoiled_capture(side);
  end_spoiled_capture(rig.stream);

  float milliseconds = 0;
  rig.begin();
  OK(cudaEventRecord(event, rig.stream));
  rig.step(1, 1);
  rig.run(rig.end());
  FAILS(cudaEventSynchronize(event), cudaErrorInvalidValue);
  FAILS(cudaEventElapsedTime(&milliseconds, event, event), cudaErrorInvalidValue);
  FAILS(cudaStreamWaitEvent(side, event, 0), cudaErrorInvalidValue);
  OK(cudaEventRecord(event, rig.stream));
  OK(cudaEventSynchronize(event));
}

/// Asks for the time after each round of streams, copies, a graph and managed memory, and prints
/// that of all of them.
LONE_CASE(timed_rounds) {
  const cudaEvent_t start = new_event();
  const cudaEvent_t stop = new_event();
  OK(cudaEventRecord(start));
  Rig rig;
  int host[kCount] = {};
  int* managed = nullptr;
  constexpr int kManaged = 1 << 18;
  OK(cudaMallocManaged(&managed, kManaged * sizeof(int)));
  rig.begin();
  rig.step(1, 1);
  rig.step(2, 0);
  const cudaGraphExec_t exec = exec_of(rig.end());
  float milliseconds = 0;
  for (int round = 0; round < 3; ++round) {
    OK(cudaMemcpy(rig.b, host, kBytes, cudaMemcpyHostToDevice));
    OK(cudaGraphLaunch(exec, rig.stream));
    sum_into<<<1, kCount, 0, cudaStreamPerThread>>>(managed + kManaged / 2, rig.b);
    OK(cudaEventRecord(stop));
    OK(cudaEventSynchronize(stop));
    OK(cudaEventElapsedTime(&milliseconds, start, stop));
  }
  printf("%f\n", 1000 * milliseconds);
  OK(cudaEventElapsedTime(&milliseconds, stop, start));
  CHECK(milliseconds < 0);
}
