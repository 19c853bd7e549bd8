#include "common/timing.cuh"

#include <stdexcept>

namespace programs {
namespace {

__global__ void spin(unsigned nanoseconds) {
  const std::uint64_t start = probes::nanoseconds();
  while (probes::nanoseconds() - start < nanoseconds) {
  }
}

bool is_pending(cudaEvent_t event) {
  check(cudaGetLastError());
  const bool pending = cudaEventQuery(event) == cudaErrorNotReady;
  cudaGetLastError();  // "Not ready" must not be taken for a failure later.
  return pending;
}

}  // namespace

void delay(cudaStream_t stream, unsigned microseconds) {
  spin<<<1, 1, 0, stream>>>(microseconds * 1000);
}

double microseconds_between(cudaEvent_t start, cudaEvent_t stop) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  return milliseconds * 1e3;
}

double time_queued(cudaStream_t stream, const Work& work, const Work& prepare) {
  constexpr unsigned kShortestGate = 1'000;  // In microseconds.
  constexpr unsigned kLongestGate = 256'000;
  const Event start;
  const Event stop;
  // A run counts only if the gate kernel was still running when the host had queued everything.
  for (unsigned gate = kShortestGate; gate <= kLongestGate; gate *= 4) {
    prepare();
    finish();
    delay(stream, gate);
    check(cudaEventRecord(start, stream));
    work();
    check(cudaEventRecord(stop, stream));
    const bool queued_in_time = is_pending(start);
    finish();
    if (queued_in_time) {
      return microseconds_between(start, stop);
    }
  }
  throw std::runtime_error("the work could not be queued before it started");
}

std::vector<double> repeat(int runs, const std::function<double()>& measure) {
  measure();
  std::vector<double> results;
  for (int run = 0; run < runs; ++run) {
    results.push_back(measure());
  }
  return results;
}

}  // namespace programs
