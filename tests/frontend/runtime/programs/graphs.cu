// CUDA graphs. It passes on a GPU too.
#include <cuda_runtime.h>

#include "check.h"

// CUDA 13 added an array of edge data to some functions. The stand-in headers take either form.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

constexpr int kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void scale_and_add(int* values, int factor, int term) {
  values[threadIdx.x] = values[threadIdx.x] * factor + term;
}

__global__ void sum_into(int* sums, const int* terms) {
  sums[threadIdx.x] += terms[threadIdx.x];
}

/// A stream, and two arrays of zeros.
struct Rig {
  Rig() {
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&a, kBytes));
    OK(cudaMalloc(&b, kBytes));
    OK(cudaMemset(a, 0, kBytes));
    OK(cudaMemset(b, 0, kBytes));
  }

  ~Rig() {
    OK(cudaFree(a));
    OK(cudaFree(b));
    OK(cudaStreamDestroy(stream));
  }

  int last_of(const int* array) const {
    int value = -1;
    OK(cudaMemcpy(&value, array + kCount - 1, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

  void step(int factor, int term) { scale_and_add<<<1, kCount, 0, stream>>>(a, factor, term); }
  void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    OK(cudaStreamBeginCapture(stream, mode));
  }

  cudaGraph_t end() {
    cudaGraph_t graph = nullptr;
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
  }

  void launch(cudaGraphExec_t exec) {
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaStreamSynchronize(stream));
  }

  /// Instantiates the graph, and launches it once.
  void run(cudaGraph_t graph) {
    cudaGraphExec_t exec = nullptr;
    OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    launch(exec);
    OK(cudaGraphExecDestroy(exec));
  }

  cudaStream_t stream;
  int* a;
  int* b;
};

/// The parameters of a node that runs scale_and_add.
struct Step {
  Step(int* its_values, int its_factor, int its_term)
      : values(its_values), factor(its_factor), term(its_term) {}

  cudaGraphNode_t add_to(cudaGraph_t graph, cudaGraphNode_t after = nullptr) {
    cudaGraphNode_t node = nullptr;
    OK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &parameters));
    return node;
  }

  const cudaKernelNodeParams* get() const { return &parameters; }

  int* values;
  int factor;
  int term;
  void* arguments[3] = {&values, &factor, &term};
  cudaKernelNodeParams parameters = {
      (void*)scale_and_add, dim3(1), dim3(kCount), 0, arguments, nullptr};
};

static cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraphExec_t exec_of(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiateWithFlags(&exec, graph, flags));
  return exec;
}

static cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreate(&event));
  return event;
}

static size_t nodes_in(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

static size_t edges_in(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA & count));
  return count;
}

#include "graph_capture_cases.h"
#include "graph_node_cases.h"
