// One thread's TMA copies: how long each takes, how fast they issue, and the cost of a tensor map.

#include <algorithm>
#include <type_traits>

#include "families.cuh"
#include "hopper/tma.cuh"
#include "support/topology.cuh"

namespace probes {
namespace {

constexpr unsigned kSamples = 128;
constexpr unsigned kSampleSpacing = 36 * kKiB;  ///< Spreads the samples over slices and partitions.
constexpr unsigned kSizes[] = {16, 128, 512, 2 * kKiB, 8 * kKiB, 32 * kKiB};

template <typename Copy>
__device__ auto sampled_place(const Copy& copy, unsigned sample) {
  auto place = copy.locate(sample * (kSampleSpacing / copy.bytes));
  if constexpr (std::is_same_v<decltype(place), int2>) {
    return make_int2(pinned(place.x), pinned(place.y));
  } else if constexpr (std::is_pointer_v<decltype(place)>) {
    return place + pinned(0);
  } else {
    return pinned(place);
  }
}

/// The first sample is overwritten, to leave out the first use of the code and of the tensor map.
template <typename Copy>
__global__ void time_loads(const __grid_constant__ Copy copy, unsigned* cycles) {
  Mbarrier::set_up();
  if (!elected()) {
    return;
  }
  const Mbarrier barrier = Mbarrier::first();
  const unsigned shared = pinned(tiles());
#pragma unroll 1
  for (unsigned sample = 0; sample <= kSamples; ++sample) {
    const auto place = sampled_place(copy, sample);
    barrier.arrive_expecting(copy.bytes);
    spin_until(now(), 200);
    const unsigned start = now();
    copy(place, shared, barrier);
    barrier.wait(sample);
    cycles[max(sample, 1) - 1] = now() - start;
  }
}

template <typename Copy>
void probe_load_latency(const char* kind, const Buffer& buffer) {
  const DeviceArray<unsigned> cycles(kSamples);
  for (const unsigned bytes : kSizes) {
    flush_l2();
    for (const char* source : {"dram", "l2"}) {
      Launch(time_loads<Copy>, {})(Copy(buffer, packed_tiling(bytes)), cycles.data());
      report("tma.load_latency", {{"kind", kind}, {"from", source}, {"bytes", bytes}},
             mean(as_samples(cycles)), "cycles");
    }
  }
}

/// Block `chosen` loads one line after another, with no timer between them.
__global__ void chain_loads(const __grid_constant__ TiledLoad<2> copy, unsigned chosen,
                            unsigned* cycles) {
  Mbarrier::set_up();
  if (blockIdx.x != chosen) {
    hold_sm();
    return;
  }
  if (!elected()) {
    return;
  }
  const Mbarrier barrier = Mbarrier::first();
  const unsigned shared = pinned(tiles());
#pragma unroll 1
  for (unsigned pass = 0; pass < 2; ++pass) {
    const unsigned start = now();
#pragma unroll 16
    for (unsigned sample = 0; sample < kSamples; ++sample) {
      barrier.arrive_expecting(kLineBytes);
      copy({0, static_cast<int>(sample * kSampleSpacing / kLineBytes)}, shared, barrier);
      barrier.wait(sample);
    }
    cycles[chosen] = (now() - start) / kSamples;
  }
}

void probe_chain(const Buffer& buffer) {
  const DeviceArray<unsigned> cycles(sm_count());
  const TiledLoad<2> copy(buffer, packed_tiling(kLineBytes));
  for (unsigned block = 0; block < sm_count(); ++block) {
    Launch(chain_loads, {sm_count()})(copy, block, cycles.data());
  }
  for (const unsigned percent : {0, 50, 100}) {
    report("tma.chained_load_over_sms", {{"percentile", percent}},
           percentile(as_samples(cycles), percent), "cycles");
  }
}

/// The wait is the same instruction with `.read` and without.
template <typename Copy>
__global__ void time_stores(const __grid_constant__ Copy copy, unsigned* cycles) {
  fill_tiles();
  if (!elected()) {
    return;
  }
  const unsigned shared = pinned(tiles());
#pragma unroll 1
  for (unsigned sample = 0; sample <= kSamples; ++sample) {
    const auto place = sampled_place(copy, sample);
    spin_until(now(), 2000);
    const unsigned start = now();
    copy(place, shared);
    commit_stores();
    wait_for_store_reads<0>();
    cycles[max(sample, 1) - 1] = now() - start;
  }
}

template <typename Copy>
void probe_store_latency(const char* kind, const Buffer& buffer) {
  const DeviceArray<unsigned> cycles(kSamples);
  for (const unsigned bytes : {128U, 2 * kKiB, 8 * kKiB, 32 * kKiB}) {
    for (int pass = 0; pass < 2; ++pass) {
      Launch(time_stores<Copy>, {})(Copy(buffer, packed_tiling(bytes)), cycles.data());
    }
    report("tma.store_latency", {{"kind", kind}, {"bytes", bytes}}, mean(as_samples(cycles)),
           "cycles");
  }
}

constexpr unsigned kBurst = 64;

/// Notes the time after each copy of a burst has issued, and last when all have arrived.
template <typename Copy>
__global__ void time_burst(const __grid_constant__ Copy copy, unsigned* cycles) {
  Mbarrier::set_up();
  if (!elected()) {
    return;
  }
  const Mbarrier barrier = Mbarrier::first();
  const unsigned shared = pinned(tiles());
#pragma unroll 1
  for (unsigned pass = 0; pass < 3; ++pass) {
    const auto place = sampled_place(copy, 1);
    unsigned times[kBurst + 1];
    barrier.arrive_expecting(kBurst * copy.bytes);
    spin_until(now(), 2000);
    const unsigned start = now();
#pragma unroll
    for (unsigned index = 0; index < kBurst; ++index) {
      copy(place, shared, barrier);
      times[index] = now();
    }
    barrier.wait(pass);
    times[kBurst] = now();
#pragma unroll
    for (unsigned index = 0; index <= kBurst; ++index) {
      cycles[index] = times[index] - start;
    }
  }
}

template <typename Copy>
void probe_burst(const char* kind, const Buffer& buffer, unsigned bytes) {
  const DeviceArray<unsigned> cycles(kBurst + 1);
  Launch(time_burst<Copy>, {})(Copy(buffer, packed_tiling(bytes)), cycles.data());
  const std::vector<double> times = as_samples(cycles);
  for (const unsigned copies : {1, 2, 4, 8, 16, 24, 32, 48, 64}) {
    report("tma.burst_issued", {{"kind", kind}, {"bytes", bytes}, {"copies", copies}},
           times[copies - 1], "cycles");
  }
  report("tma.burst_arrived", {{"kind", kind}, {"bytes", bytes}, {"copies", kBurst}}, times.back(),
         "cycles");
}

template <typename Copy>
void probe_loads(const char* kind, const Buffer& buffer) {
  probe_load_latency<Copy>(kind, buffer);
  probe_burst<Copy>(kind, buffer, kLineBytes);
}

constexpr unsigned kParameterMaps = 16;

struct Maps {
  CUtensorMap in_parameters[kParameterMaps];
  const CUtensorMap* in_memory;  ///< Used instead, unless null.
  unsigned count;
};

/// Loads the same line through each map in turn, in two passes.
__global__ void time_maps(const __grid_constant__ Maps maps, bool prefetches, unsigned* cycles) {
  Mbarrier::set_up();
  if (!elected()) {
    return;
  }
  const Mbarrier barrier = Mbarrier::first();
  const unsigned shared = pinned(tiles());
  const CUtensorMap* first = maps.in_memory != nullptr ? maps.in_memory : maps.in_parameters;
#pragma unroll 1
  for (unsigned use = 0; use < 2 * maps.count; ++use) {
    const CUtensorMap* map = first + (use & maps.count - 1);
    if (prefetches) {
      asm volatile("prefetch.tensormap [%0];" : : "l"(map) : "memory");
    }
    barrier.arrive_expecting(kLineBytes);
    spin_until(now(), 3000);
    const unsigned start = now();
    load_2d(*map, shared, barrier, 0, 0);
    barrier.wait(use);
    cycles[use] = now() - start;
  }
}

void probe_maps(const Buffer& buffer) {
  constexpr unsigned kMostMaps = 256;
  const CUtensorMap map = Tensor(buffer, 2, packed_tiling(kLineBytes)).map;
  const DeviceArray<CUtensorMap> in_memory(std::vector<CUtensorMap>(kMostMaps, map));
  Maps maps{};
  std::fill_n(maps.in_parameters, kParameterMaps, map);
  const auto measure = [&](const std::string& place, unsigned count, bool prefetches) {
    maps.in_memory = place == "parameters" ? nullptr : in_memory.data();
    maps.count = count;
    const DeviceArray<unsigned> cycles(2 * count);
    const Launch launch(time_maps, {});
    launch(maps, prefetches, cycles.data());
    if (place == "dram") {
      flush_l2();
    }
    launch(maps, prefetches, cycles.data());
    const std::vector<double> times = as_samples(cycles);
    const auto row = [&](const char* use, unsigned from, unsigned to) {
      report("tma.map_latency",
             {{"in", place}, {"maps", count}, {"prefetch", prefetches}, {"use", use}},
             mean({times.begin() + from, times.begin() + to}), "cycles");
    };
    row("first_of_kernel", 0, 1);
    row("first", 1, count);
    row("second", count, 2 * count);
  };
  for (const char* place : {"parameters", "l2", "dram"}) {
    measure(place, kParameterMaps, false);
    measure(place, kParameterMaps, true);
  }
  for (const unsigned count : {4U, 8U, 32U, 64U, 128U, kMostMaps}) {
    measure("l2", count, false);
  }
}

}  // namespace

void probe_tma_latency() {
  const Buffer buffer(8 * kMiB);
  probe_chain(buffer);
  probe_loads<BulkLoad>("bulk", buffer);
  probe_loads<TiledLoad<2>>("2d", buffer);
  probe_loads<TiledLoad<3>>("3d", buffer);
  probe_loads<TiledLoad<5>>("5d", buffer);
  probe_burst<TiledLoad<2>>("2d", buffer, 8 * kKiB);
  probe_maps(buffer);
  probe_store_latency<BulkStore>("bulk", buffer);
  probe_store_latency<TiledStore<false>>("2d", buffer);
  probe_store_latency<TiledStore<true>>("2d_add", buffer);
  probe_loads<Im2colLoad>("im2col", buffer);
}

}  // namespace probes
