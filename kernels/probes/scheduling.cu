// Which warp a scheduler prefers, and the rate of the uniform datapath that its warps share.

#include <algorithm>

#include "families.cuh"
#include "support/gpu.cuh"
#include "support/report.cuh"

namespace probes {
namespace {

constexpr unsigned kSchedulers = 4;
constexpr unsigned kWarpsEach = 4;
constexpr unsigned kLoopInstructions = 256;
constexpr unsigned kRounds = 64;
constexpr unsigned kChains = 8;

/// Each warp could fill the integer pipe alone, so those that the scheduler prefers finish first.
__global__ void contend(unsigned other, unsigned* cycles) {
  unsigned chains[kChains];
  for (unsigned chain = 0; chain < kChains; ++chain) {
    chains[chain] = threadIdx.x + chain;
  }
  // The blocks of an SM start within a few hundred cycles, which is little beside the loop.
  const unsigned start = now();
#pragma unroll 1
  for (unsigned round = 0; round < kRounds; ++round) {
#pragma unroll
    for (unsigned index = 0; index < kLoopInstructions; ++index) {
      asm volatile("shf.l.wrap.b32 %0, %0, %1, %1;" : "+r"(chains[index % kChains]) : "r"(other));
    }
  }
  cycles[(blockIdx.x * blockDim.x + threadIdx.x) / kWarpSize] = now() - start;
  for (const unsigned value : chains) {
    keep(value);
  }
}

/// The time of the first warps to finish, as a share of the last ones'. Turns give nearly 1, and a
/// strict order 1 / kWarpsEach.
void probe_preference(unsigned blocks_per_sm) {
  constexpr unsigned kWarps = kSchedulers * kWarpsEach;
  const DeviceArray<unsigned> cycles(sm_count() * kWarps);
  contend<<<sm_count() * blocks_per_sm, kWarps / blocks_per_sm * kWarpSize>>>(1, cycles.data());
  const std::vector<unsigned> all = cycles.read();
  const std::vector<double> times(all.begin(), all.end());
  report("scheduling.first_done", {{"blocks", blocks_per_sm}},
         percentile(times, 10) / percentile(times, 90), "share");
}

/// The assembler uses the uniform datapath for values that are the same in every lane and end in an
/// address.
__global__ void add_uniformly(unsigned seed, unsigned rounds, unsigned* cycles) {
  __shared__ volatile unsigned sink[4];
  unsigned chains[kChains];
  for (unsigned chain = 0; chain < kChains; ++chain) {
    chains[chain] = seed * (chain + 3) + blockIdx.x;
  }
  __syncthreads();
  const unsigned start = now();
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned index = 0; index < kLoopInstructions; ++index) {
      chains[index % kChains] += chains[(index + 3) % kChains] + chains[(index + 5) % kChains];
    }
    sink[chains[kChains - 1] % 4] = 0;
  }
  __syncthreads();
  *cycles = now() - start;
}

void probe_uniform() {
  const DeviceArray<unsigned> cycles(1);
  add_uniformly<<<1, kSchedulers * kWarpsEach * kWarpSize>>>(1, kRounds, cycles.data());
  report("scheduling.uniform_interval", {},
         static_cast<double>(cycles.read().front()) / (kRounds * kLoopInstructions * kWarpsEach),
         "cycles");
}

}  // namespace

void probe_scheduling() {
  probe_preference(1);
  probe_preference(kWarpsEach);
  if (properties().major * 10 + properties().minor >= 75) {
    probe_uniform();
  }
}

}  // namespace probes
