// Functions that stay apart from their kernel when this is built with -rdc=true, and a launch on
// one stream while another is being captured into a graph.
#include <cstdio>

__device__ __noinline__ float load(const float* in, int index) {
  return in[index];
}

__device__ __noinline__ float sum(const float* in, int count) {
  float total = 0;
#pragma unroll 1
  for (int row = 0; row < count; ++row) {
    total += load(in, row * 32 + threadIdx.x);
  }
  return total;
}

extern "C" __global__ void calls(float* data, int count) {
  data[threadIdx.x] = sum(data, count);
  if (threadIdx.x == 0) {
    printf("summed\n");
  }
}

extern "C" __global__ void in_graph(float* data) {
  data[threadIdx.x] = 1;
}

extern "C" __global__ void beside_graph(float* data) {
  data[threadIdx.x] = 2;
}

int main() {
  float* data = nullptr;
  cudaMalloc(&data, 4096);
  cudaStream_t captured, other;
  cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaGraph_t graph;
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  in_graph<<<1, 32, 0, captured>>>(data);
  beside_graph<<<1, 32, 0, other>>>(data);
  cudaStreamEndCapture(captured, &graph);
  calls<<<1, 32>>>(data, 3);
  cudaGraphExec_t instance;
  cudaGraphInstantiate(&instance, graph);
  cudaGraphLaunch(instance, captured);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
