// Lets kernels overlap in every way that a trace records: by priority, by programmatic launch and
// in graphs. Each kernel has a number of blocks of its own, by which a test knows it. All but a
// large copy at either end and two kernels are in profiler ranges.
#include <cuda_profiler_api.h>

#include <cstdio>
#include <vector>

namespace {

constexpr std::size_t kBytes = 256 << 20;

__global__ void touch(float* values) {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
  values[threadIdx.x] += 1;
}

float* values = nullptr;
cudaStream_t plain = nullptr;
cudaStream_t urgent = nullptr;

void launch(unsigned blocks, cudaStream_t stream, cudaLaunchAttribute attribute = {}) {
  const cudaLaunchConfig_t config{blocks, 32, 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&config, touch, values);
}

cudaLaunchAttribute programmatic() {
  return {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
          .val = {.programmaticStreamSerializationAllowed = 1}};
}

void wait_for(cudaStream_t waiting, cudaStream_t awaited) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, awaited);
  cudaStreamWaitEvent(waiting, event);
}

void use_streams() {
  launch(2, urgent);
  launch(3, urgent, programmatic());
  launch(4, plain, {.id = cudaLaunchAttributePriority, .val = {.priority = -100}});
  cudaMemsetAsync(values, 0, 100, plain);
}

/// 10 forks into 11, which 12 follows programmatically, and an urgent 13 after a memset. 14 joins.
cudaGraphExec_t captured_graph() {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(plain, cudaStreamCaptureModeGlobal);
  launch(10, plain);
  wait_for(urgent, plain);
  launch(11, plain);
  cudaMemsetAsync(values + 1024, 0, 200, urgent);
  launch(12, plain, programmatic());
  launch(13, urgent);
  wait_for(plain, urgent);
  launch(14, plain);
  cudaStreamEndCapture(plain, &graph);
  cudaGraphExec_t instance = nullptr;
  cudaGraphInstantiate(&instance, graph, cudaGraphInstantiateFlagUseNodePriority);
  cudaGraphDestroy(graph);
  return instance;
}

cudaGraphNode_t add_kernel(cudaGraph_t graph, unsigned blocks, std::vector<cudaGraphNode_t> after) {
  void* arguments[] = {&values};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(touch), blocks, 32, 0, arguments};
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel);
  return node;
}

/// 20 and 21 meet at an empty node. A child graph of 22 and 23 side by side follows, then an event
/// and 24, which is added first. A copy follows 20 alone.
cudaGraphExec_t built_graph(bool destroys_graph) {
  cudaGraph_t graph = nullptr;
  cudaGraph_t child = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&child, 0);
  add_kernel(child, 22, {});
  add_kernel(child, 23, {});
  const cudaGraphNode_t last = add_kernel(graph, 24, {});
  const cudaGraphNode_t roots[] = {add_kernel(graph, 20, {}), add_kernel(graph, 21, {})};
  cudaGraphNode_t node = nullptr;
  cudaGraphAddMemcpyNode1D(&node, graph, roots, 1, values + 1024, values + 2048, 300,
                           cudaMemcpyDeviceToDevice);
  cudaGraphNode_t empty = nullptr;
  cudaGraphNode_t inner = nullptr;
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaGraphAddEmptyNode(&empty, graph, roots, 2);
  cudaGraphAddChildGraphNode(&inner, graph, &empty, 1, child);
  cudaGraphAddEventRecordNode(&node, graph, &inner, 1, event);
  cudaGraphAddDependencies(graph, &node, &last, nullptr, 1);
  cudaGraphExec_t instance = nullptr;
  cudaGraphInstantiate(&instance, graph);
  if (destroys_graph) {
    cudaGraphDestroy(graph);
  }
  return instance;
}

}  // namespace

int main() {
  std::vector<char> host(kBytes);
  cudaMalloc(&values, kBytes);
  cudaStreamCreateWithFlags(&plain, cudaStreamNonBlocking);
  cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -2);
  cudaMemcpy(values, host.data(), kBytes, cudaMemcpyHostToDevice);
  launch(1, plain);
  const cudaGraphExec_t captured = captured_graph();
  const cudaGraphExec_t built[] = {built_graph(false), built_graph(true)};
  cudaGraphUpload(built[0], urgent);
  cudaDeviceSynchronize();

  cudaProfilerStart();
  use_streams();
  cudaProfilerStop();
  launch(5, plain);
  cudaDeviceSynchronize();
  cudaProfilerStart();
  cudaGraphLaunch(captured, plain);
  for (const cudaGraphExec_t graph : built) {
    cudaGraphLaunch(graph, urgent);
  }
  cudaGraphLaunch(captured, nullptr);
  cudaProfilerStop();

  cudaDeviceSynchronize();
  cudaMemcpy(host.data(), values, kBytes, cudaMemcpyDeviceToHost);
  const cudaError_t status = cudaGetLastError();
  std::puts(cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
