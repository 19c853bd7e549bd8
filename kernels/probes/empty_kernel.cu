// What a kernel takes when it does nothing.

#include "families.cuh"
#include "support/gpu.cuh"
#include "support/report.cuh"

namespace probes {
namespace {

constexpr unsigned kThreads = 128;

__global__ void timed_by_events() {}

/// Only a profiler can time this one. `gpusim calibrate` picks it out by its name.
__global__ void timed_by_profiler() {}

/// It writes nothing and replaces all of the L2, so its writes to DRAM are what a profiler left
/// there.
__global__ void replayed_by_profiler(const uint4* data) {
  keep(__ldcg(data + std::size_t{blockIdx.x} * blockDim.x + threadIdx.x).x);
}

double time_queued(unsigned launches) {
  return time_launch([&] {
    hold_queue();
    for (unsigned launch = 0; launch < launches; ++launch) {
      timed_by_events<<<sm_count(), kThreads>>>();
    }
  });
}

}  // namespace

void probe_empty_kernel() {
  constexpr unsigned kQueuedLaunches = 100;
  constexpr unsigned kProfiledLaunches = 15;
  report("empty_kernel.queued", {},
         (time_queued(2 * kQueuedLaunches) - time_queued(kQueuedLaunches)) / kQueuedLaunches,
         "cycles");
  for (unsigned launch = 0; launch < kProfiledLaunches; ++launch) {
    timed_by_profiler<<<sm_count(), kThreads>>>();
  }
  constexpr unsigned kReplayedLaunches = 3;
  const DeviceArray<uint4> data(std::size_t{3} * properties().l2CacheSize / sizeof(uint4));
  for (unsigned launch = 0; launch < kReplayedLaunches; ++launch) {
    replayed_by_profiler<<<data.size() / kThreads, kThreads>>>(data.data());
  }
  finish();
}

}  // namespace probes
