// Pointer chases. Each load's result is the next load's address, so a step has no arithmetic.
#pragma once

#include <algorithm>
#include <vector>

#include "support/access.cuh"

namespace probes {

template <Level kLevel>
struct GlobalStep {
  using Link = std::uint64_t;
  __device__ Link first() const { return reinterpret_cast<Link>(base + lanes.offset[threadIdx.x]); }
  __device__ Link operator()(Link link) const {
    const Link* next = reinterpret_cast<const Link*>(link);
    return kLevel == Level::L1 ? __ldca(next) : __ldcg(next);
  }

  char* base;
  Lanes lanes;
};

/// The first pass warms the caches, and the second is timed.
template <typename Step>
__global__ void chase(const Step step, unsigned steps, double* cycles_per_step) {
  constexpr unsigned kUnroll = 32;
  const unsigned rounds = (steps + kUnroll - 1) / kUnroll;
  typename Step::Link link = step.first();
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    const unsigned start = now();
#pragma unroll 1
    for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
      for (unsigned index = 0; index < kUnroll; ++index) {
        link = step(link);
      }
    }
    keep(link);
    *cycles_per_step = static_cast<double>(now() - start) / (rounds * kUnroll);
  }
}

template <typename Step>
double latency(const Step& step, unsigned steps = 1024, unsigned shared_bytes = 0) {
  const DeviceArray<double> cycles(1);
  allow_shared(chase<Step>, shared_bytes);
  chase<<<1, step.lanes.count, shared_bytes>>>(step, std::max(steps, 1024U), cycles.data());
  return cycles.read().front();
}

/// Makes each place in `from` hold the address of its counterpart in `to`.
void link(const DeviceArray<char>& buffer, const std::vector<std::size_t>& from,
          const std::vector<std::size_t>& to);

/// Links the places into one cycle, in their order.
void link_cycle(const DeviceArray<char>& buffer, const std::vector<std::size_t>& places);

}  // namespace probes
