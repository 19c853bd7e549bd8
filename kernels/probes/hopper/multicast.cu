// TMA loads that deliver to several blocks of a cluster.

#include "families.cuh"
#include "hopper/tma.cuh"

namespace probes {
namespace {

constexpr unsigned kSamples = 64;

/// Block 0 loads for the first `receivers` blocks, which all count from a cluster barrier.
__global__ void time_multicast(const __grid_constant__ MulticastLoad copy, unsigned receivers,
                               unsigned* cycles) {
  Mbarrier::set_up();
  const Mbarrier barrier = Mbarrier::first();
  const unsigned shared = pinned(tiles());
  const bool receives = blockIdx.x < receivers;
  unsigned total = 0;
#pragma unroll 1
  for (unsigned sample = 0; sample < 2 * kSamples; ++sample) {
    if (receives && elected()) {
      barrier.arrive_expecting(copy.bytes);
    }
    const int2 place = copy.locate(sample % kSamples * 37);
    sync_cluster();
    const unsigned start = now();
    if (blockIdx.x == 0 && elected()) {
      copy(place, shared, barrier);
    }
    if (receives) {
      barrier.wait(sample);
    }
    total += sample < kSamples ? 0 : now() - start;  // The first pass fills the L2.
  }
  cycles[blockIdx.x] = total / kSamples;
  sync_cluster();
}

void probe_multicast_latency(const Buffer& buffer, unsigned cluster, unsigned receivers) {
  for (const unsigned bytes : {kLineBytes, 8 * kKiB}) {
    const DeviceArray<unsigned> cycles(cluster);
    Launch(time_multicast, {cluster, 1, cluster})(
        MulticastLoad(buffer, packed_tiling(bytes), receivers), receivers, cycles.data());
    const std::vector<double> times = as_samples(cycles);
    for (const bool is_issuer : {true, false}) {
      report("multicast.latency",
             {{"blocks", receivers}, {"bytes", bytes}, {"at", is_issuer ? "issuer" : "last"}},
             times[is_issuer ? 0 : receivers - 1], "cycles");
    }
  }
}

constexpr unsigned kRounds = 256;
constexpr unsigned kDepth = 4;

/// In each round, each of the `senders` blocks of a cluster loads a tile for them all. With
/// twice as many mbarriers as rounds in flight, no block's data can reach a phase too early.
__global__ void stream_multicast(const __grid_constant__ MulticastLoad copy, unsigned senders,
                                 unsigned* cycles) {
  constexpr unsigned kBarriers = 2 * kDepth;
  constexpr unsigned kTilesPerBlock = 4;
  Mbarrier::set_up();
  const Route route{blockIdx.x * kTilesPerBlock, kTilesPerBlock};
  const unsigned start = now();
  if (elected()) {
#pragma unroll 1
    for (unsigned round = 0; round < kRounds + kDepth; ++round) {
      if (round >= kDepth) {
        Mbarrier::number((round - kDepth) % kBarriers).wait((round - kDepth) / kBarriers);
      }
      if (round < kRounds) {
        const Mbarrier barrier = Mbarrier::number(round % kBarriers);
        barrier.arrive_expecting(senders * copy.bytes);
        copy(copy.locate(route.tile(round)), slot(round, copy.bytes), barrier);
      }
    }
    cycles[blockIdx.x] = now() - start;
  }
  __syncwarp();
  sync_cluster();
}

void probe_multicast_bandwidth(const Buffer& buffer, unsigned cluster) {
  const MulticastLoad copy(buffer, packed_tiling(16 * kKiB), cluster);
  const unsigned most = Launch(stream_multicast, {cluster, 1, cluster}).resident_clusters();
  for (const unsigned clusters : {1U, most}) {
    const DeviceArray<unsigned> cycles(clusters * cluster);
    for (int pass = 0; pass < 2; ++pass) {
      Launch(stream_multicast, {clusters * cluster, 1, cluster})(copy, cluster, cycles.data());
    }
    report("multicast.delivered", {{"blocks", cluster}, {"clusters", clusters}},
           kRounds * cluster * copy.bytes / mean(as_samples(cycles)), "bytes/cycle/SM");
  }
}

}  // namespace

void probe_multicast() {
  const Buffer buffer(32 * kMiB);
  for (const unsigned receivers : {1, 2, 4, 8}) {
    probe_multicast_latency(buffer, 8, receivers);
  }
  for (const unsigned cluster : {1, 2, 4, 8}) {
    probe_multicast_bandwidth(buffer, cluster);
  }
}

}  // namespace probes
