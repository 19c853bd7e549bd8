// Arrivals at mbarriers and waits for them, and the fences that go with asynchronous copies.

#include "families.cuh"
#include "hopper/block.cuh"

namespace probes {
namespace {

constexpr unsigned kNeverReached = (1 << 20) - 1;  ///< The most arrivals that a phase can count.

struct Arrive {
  __device__ void operator()(Steps& steps) const { steps.barrier.arrive(); }
};

struct ArriveExpecting {
  __device__ void operator()(Steps& steps) const { steps.barrier.arrive_expecting(16); }
};

struct ArriveInNeighbour {
  __device__ void operator()(Steps& steps) const { steps.barrier.arrive_in(1 - blockIdx.x); }
};

/// Each arrival's address depends on the state that the last returned, through one logic operation.
struct ChainedArrive {
  __device__ void operator()(Steps& steps) const {
    std::uint64_t state;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];"
                 : "=l"(state)
                 : "r"(steps.barrier.address + (steps.carried & zero))
                 : "memory");
    steps.carried = state >> 32;
  }

  unsigned zero = 0;
};

/// A wait, with its branch, for a phase that is over.
struct SatisfiedWait {
  __device__ void operator()(Steps& steps) const {
    if (!steps.barrier.try_wait(1)) {
      __trap();
    }
  }
};

struct IndependentTries {
  __device__ void operator()(Steps& steps) const {
    steps.carried += (steps.barrier + (steps.count % kStepsInRound)).try_wait(1);
  }
};

/// Two warps, or two blocks, wake each other in turn: a step holds two signals.
template <bool kRemote>
struct PingPong {
  __device__ void operator()(Steps& steps) const {
    const unsigned side = kRemote ? blockIdx.x : steps.warp;
    // Side 0 serves, by waiting for the phase before.
    (steps.barrier + side).wait(steps.count + 1 - side);
    if (const Mbarrier other = steps.barrier + (1 - side); elected()) {
      kRemote ? other.arrive_in(1 - side) : other.arrive();
    }
  }
};

template <typename Step>
void probe_interval(const char* operation, Active active) {
  for (const unsigned warps : {1, 4, 8}) {
    report("mbarrier.interval",
           {{"operation", operation},
            {"lanes", active == Active::OneLane ? 1 : kWarpSize},
            {"warps", warps}},
           cycles_per_step(Step{}, {1, warps}, active, kNeverReached) / warps, "cycles");
  }
}

/// Warp 1 arrives when warp 0 has been waiting for about `delay` cycles.
__global__ void time_wake_up(unsigned delay, unsigned samples, unsigned* arrived, unsigned* woke) {
  Mbarrier::set_up();
  const Mbarrier barrier = Mbarrier::first();
  const unsigned warp = warp_id();
#pragma unroll 1
  for (unsigned sample = 0; sample < samples; ++sample) {
    __syncthreads();
    if (warp == 0) {
      barrier.wait(sample);
      woke[sample] = now();
    } else if (elected()) {
      spin_until(now(), delay);
      const unsigned time = now();
      barrier.arrive();
      arrived[sample] = time;
    }
  }
}

void probe_wake_up(unsigned delay) {
  constexpr unsigned kSamples = 64;
  const DeviceArray<unsigned> arrived(kSamples);
  const DeviceArray<unsigned> woke(kSamples);
  Launch(time_wake_up, {1, 2})(delay, kSamples, arrived.data(), woke.data());
  const std::vector<unsigned> starts = arrived.read();
  const std::vector<unsigned> ends = woke.read();
  std::vector<double> latencies;
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    latencies.push_back(ends[sample] - starts[sample]);
  }
  report("mbarrier.wake_up", {{"after", delay}}, median(latencies), "cycles");
}

enum class Before { Nothing, SharedStore, GlobalStore };

#define PROBES_FENCE(Name, instruction)                                        \
  struct Name {                                                                \
    __device__ static void issue() { asm volatile(instruction ::: "memory"); } \
  }
PROBES_FENCE(NoFence, "");
PROBES_FENCE(SharedProxyFence, "fence.proxy.async.shared::cta;");
PROBES_FENCE(ProxyFence, "fence.proxy.async;");
PROBES_FENCE(InitFence, "fence.mbarrier_init.release.cluster;");
PROBES_FENCE(ClusterFence, "fence.acq_rel.cluster;");
PROBES_FENCE(MapFence, "fence.proxy.tensormap::generic.release.gpu;");
PROBES_FENCE(EmptyStoreGroup, "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
#undef PROBES_FENCE

template <typename Fence, Before kBefore>
struct Fenced {
  __device__ void operator()(Steps& steps) const {
    if constexpr (kBefore == Before::SharedStore) {
      asm volatile("st.volatile.shared.u32 [%0], %1;"
                   :
                   : "r"(steps.shared + threadIdx.x * 4), "r"(steps.count));
    } else if constexpr (kBefore == Before::GlobalStore) {
      asm volatile("st.global.u32 [%0], %1;" : : "l"(memory + threadIdx.x), "r"(steps.count));
    }
    Fence::issue();
  }

  unsigned* memory;
};

template <typename Fence>
void probe_fence(const char* fence) {
  const DeviceArray<unsigned> memory(kMostThreads);
  const auto measure = [&](const char* after, unsigned warps, const auto& step) {
    report("mbarrier.fence", {{"fence", fence}, {"after", after}, {"warps", warps}},
           cycles_per_step(step, {1, warps}, Active::AllLanes), "cycles");
  };
  measure("nothing", 1, Fenced<Fence, Before::Nothing>{});
  measure("shared_store", 1, Fenced<Fence, Before::SharedStore>{});
  measure("shared_store", 8, Fenced<Fence, Before::SharedStore>{});
  measure("global_store", 1, Fenced<Fence, Before::GlobalStore>{memory.data()});
}

}  // namespace

void probe_mbarrier() {
  const Grid pair{2, 1, 2};
  probe_interval<Arrive>("arrive", Active::OneLane);
  probe_interval<Arrive>("arrive", Active::AllLanes);
  probe_interval<ArriveExpecting>("arrive_expect_tx", Active::OneLane);
  probe_interval<IndependentTries>("try_wait", Active::AllLanes);
  probe_interval<SatisfiedWait>("wait", Active::AllLanes);
  report("mbarrier.chained_arrive", {},
         cycles_per_step(ChainedArrive{}, {}, Active::OneLane, kNeverReached), "cycles");
  for (const unsigned delay : {0, 50, 100, 150, 200, 300, 500, 2000, 20'000}) {
    probe_wake_up(delay);
  }
  report("mbarrier.signal", {{"to", "warp"}},
         cycles_per_step(PingPong<false>{}, {1, 2}, Active::AllLanes) / 2, "cycles");
  report("mbarrier.signal", {{"to", "block"}},
         cycles_per_step(PingPong<true>{}, pair, Active::AllLanes) / 2, "cycles");
  report("mbarrier.remote_interval", {},
         cycles_per_step(ArriveInNeighbour{}, pair, Active::OneLane, kNeverReached), "cycles");
  probe_fence<NoFence>("none");
  probe_fence<SharedProxyFence>("proxy_async_shared");
  probe_fence<ProxyFence>("proxy_async");
  probe_fence<InitFence>("mbarrier_init");
  probe_fence<ClusterFence>("cluster");
  probe_fence<MapFence>("tensormap_release");
  probe_fence<EmptyStoreGroup>("empty_store_group");
}

}  // namespace probes
