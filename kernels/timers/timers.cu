// Times small pieces of work with two CUDA events, as ordinary programs do: on an idle GPU, with
// nothing queued beforehand. It prints each case's median in microseconds, on a GPU or under
// `gpusim run`. Its argument is the number of runs of each case.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kElements = 1 << 24;
constexpr int kSmallElements = 1 << 18;
constexpr size_t kBytes = kElements * sizeof(float);
constexpr int kThreads = 256;

int runs = 3;

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

__global__ void add(const float* a, const float* b, float* c) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  c[index] = a[index] + b[index];
}

template <typename Work>
void report(const char* name, Work work, int count = runs) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(count);
  for (float& time : times) {
    check(cudaDeviceSynchronize());
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  check(cudaGetLastError());
  std::sort(times.begin(), times.end());
  std::printf("%s,%.2f\n", name, 1000 * times[count / 2]);
}

}  // namespace

int main(int count, char** words) {
  runs = count > 1 ? std::max(1, std::atoi(words[1])) : runs;
  float *a, *b, *c, *pinned;
  check(cudaMalloc(&a, kBytes));
  check(cudaMalloc(&b, kBytes));
  check(cudaMalloc(&c, kBytes));
  check(cudaMallocHost(&pinned, kBytes));
  std::vector<float> pageable(kElements, 1);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) {
    check(cudaStreamCreate(&stream));
  }
  const auto launch = [&](int elements, cudaStream_t stream = nullptr, int first = 0) {
    add<<<elements / kThreads, kThreads, 0, stream>>>(a + first, b + first, c + first);
  };
  const auto repeat = [&](int times, int elements, cudaStream_t stream = nullptr) {
    for (int round = 0; round < times; ++round) {
      launch(elements, stream);
    }
  };
  const auto copy = [](void* to, const void* from, size_t bytes) {
    return [=] { check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); };
  };
  const auto queue_copy = [](void* to, const void* from, size_t bytes) {
    return [=] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault)); };
  };

  copy(a, pageable.data(), kBytes)();
  copy(b, pageable.data(), kBytes)();
  report(
      "add of 16M floats: the program's first launch", [&] { launch(kElements); }, 1);
  report("add of 16M floats", [&] { launch(kElements); });
  report("add of 256K floats", [&] { launch(kSmallElements); });
  report("nothing", [] {});
  report("one block", [&] { launch(kThreads); });
  report("100 kernels of one block", [&] { repeat(100, kThreads); });
  report("10 adds of 1M floats", [&] { repeat(10, 4 * kSmallElements); });
  report("two streams: each 2 adds of 2M floats", [&] {
    for (int part = 0; part < 4; ++part) {
      launch(8 * kSmallElements, streams[part % 2], part * 8 * kSmallElements);
    }
  });

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  check(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  repeat(100, kThreads, streams[0]);
  check(cudaStreamEndCapture(streams[0], &graph));
  check(cudaGraphInstantiateWithFlags(&exec, graph, 0));
  report("a graph of 100 kernels of one block", [&] { check(cudaGraphLaunch(exec, nullptr)); });

  report("pinned copy of 4 KiB to the GPU", queue_copy(a, pinned, 4 << 10));
  report("pinned copy of 64 MiB to the GPU", queue_copy(a, pinned, kBytes));
  report("pinned copy of 1 MiB to the host", copy(pinned, c, 1 << 20));
  report("pageable copy of 4 KiB to the GPU", copy(a, pageable.data(), 4 << 10));
  report("pageable copy of 64 MiB to the GPU", copy(a, pageable.data(), kBytes));
  report("pageable copy of 64 MiB to the host", copy(pageable.data(), c, kBytes));
  report("memset of 1 MiB", [&] { check(cudaMemsetAsync(c, 0, 1 << 20)); });
  report("copy of 64 MiB within the GPU", queue_copy(c, a, kBytes));
}
