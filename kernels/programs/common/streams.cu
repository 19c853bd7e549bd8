#include "common/streams.cuh"

namespace programs {

Graph::Graph(cudaStream_t origin, const Work& work) : origin_(origin) {
  cudaGraph_t captured = nullptr;
  check(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(origin, &captured));
  check(cudaGraphInstantiate(&graph_, captured));
  check(cudaGraphDestroy(captured));
}

void wait_for(cudaStream_t waiting, cudaStream_t awaited) {
  const Event event(cudaEventDisableTiming);
  check(cudaEventRecord(event, awaited));
  check(cudaStreamWaitEvent(waiting, event));
}

void fork_join(cudaStream_t origin, const std::vector<cudaStream_t>& branches, const Work& work) {
  const Event fork(cudaEventDisableTiming);
  check(cudaEventRecord(fork, origin));
  for (const cudaStream_t branch : branches) {
    check(cudaStreamWaitEvent(branch, fork));
  }
  work();
  for (const cudaStream_t branch : branches) {
    wait_for(origin, branch);
  }
}

std::vector<cudaStream_t> handles(const std::vector<Stream>& streams) {
  return {streams.begin(), streams.end()};
}

}  // namespace programs
