// Distributed shared memory: latency and bandwidth between the blocks of a cluster.

#include "families.cuh"
#include "hopper/block.cuh"

namespace probes {
namespace {

/// Block 0 reads block `rank`, and the others themselves. Each address depends on the word before.
struct ChainedLoad {
  __device__ void operator()(Steps& steps) const {
    const auto* first = static_cast<volatile unsigned*>(__cluster_map_shared_rank(
        __cvta_shared_to_generic(steps.shared), blockIdx.x == 0 ? rank : blockIdx.x));
    steps.carried = first[steps.carried & zero];
  }

  unsigned rank;
  unsigned zero = 0;
};

constexpr unsigned kRounds = 64;
constexpr unsigned kRoundBytes = 64 * kKiB;

/// Each kind moves kRoundBytes between its own block and another.
template <bool kStores, unsigned kLaneBytes, unsigned kStride = kLaneBytes>
struct ByThreads {
  __device__ static void move(unsigned peer, unsigned round) {
    constexpr unsigned kAccesses = kRoundBytes / (kMostThreads * kLaneBytes);
    unsigned digest = 0;
#pragma unroll
    for (unsigned access = 0; access < kAccesses; ++access) {
      const unsigned offset = (access * kMostThreads + threadIdx.x) * kStride % kTileBytes;
      const unsigned address = in_block(tiles() + offset, peer);
      uint4 word{};
      if constexpr (kStores && kLaneBytes == sizeof(uint4)) {
        asm volatile("st.volatile.shared::cluster.v4.u32 [%0], {%1, %1, %1, %1};"
                     :
                     : "r"(address), "r"(round));
      } else if constexpr (kStores) {
        asm volatile("st.volatile.shared::cluster.u32 [%0], %1;" : : "r"(address), "r"(round));
      } else if constexpr (kLaneBytes == sizeof(uint4)) {
        asm volatile("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                     : "r"(address));
      } else {
        asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(word.x) : "r"(address));
      }
      digest ^= word.x ^ word.y ^ word.z ^ word.w;
    }
    keep(digest);
  }

  __device__ static void receive() {}
};

/// Each lane adds to a word `kStride` bytes after its neighbour's.
template <unsigned kStride>
struct ByReductions {
  __device__ static void move(unsigned peer, unsigned round) {
    const unsigned address = in_block(tiles() + threadIdx.x * kStride, peer);
#pragma unroll
    for (unsigned access = 0; access < kRoundBytes / (kMostThreads * sizeof(unsigned)); ++access) {
      asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], %1;"
                   :
                   : "r"(address), "r"(round));
    }
  }

  __device__ static void receive() {}
};

/// Each round has an mbarrier of its own in the receiver.
struct ByTma {
  __device__ static void move(unsigned peer, unsigned round) {
    if (warp_id() == 0 && elected()) {
      asm volatile(
          "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, "
          "[%3];"
          :
          : "r"(in_block(tiles() + kRoundBytes, peer)), "r"(tiles()), "r"(kRoundBytes),
            "r"(in_block(Mbarrier::number(round).address, peer))
          : "memory");
    }
  }

  __device__ static void receive() {
    if (threadIdx.x == kWarpSize) {
      for (unsigned round = 0; round < kRounds; ++round) {
        Mbarrier::number(round).arrive_expecting(kRoundBytes);
        Mbarrier::number(round).wait(0);
      }
    }
    __syncwarp();
  }
};

/// The first `movers` blocks of each cluster move data to or from the block `distance` ranks on.
template <typename Mover>
__global__ void __launch_bounds__(kMostThreads, 1)
    exchange(unsigned size, unsigned movers, unsigned distance, unsigned* cycles) {
  fill_tiles();
  Mbarrier::set_up();
  const unsigned rank = blockIdx.x % size;
  const unsigned start = now();
  if (rank < movers) {
#pragma unroll 1
    for (unsigned round = 0; round < kRounds; ++round) {
      Mover::move((rank + distance) % size, round);
    }
  }
  if ((rank + size - distance) % size < movers) {
    Mover::receive();
  }
  __syncwarp();
  sync_cluster();
  cycles[blockIdx.x] = now() - start;
}

template <typename Mover>
void probe_exchange(const char* by, unsigned size, unsigned movers, unsigned distance,
                    bool fills_gpu) {
  const unsigned clusters =
      fills_gpu ? Launch(exchange<Mover>, {size, kMostWarps, size}).resident_clusters() : 1;
  const DeviceArray<unsigned> cycles(clusters * size);
  Launch(exchange<Mover>, {clusters * size, kMostWarps, size})(size, movers, distance,
                                                               cycles.data());
  report("dsmem.bandwidth",
         {{"by", by},
          {"size", size},
          {"movers", movers},
          {"distance", distance},
          {"clusters", clusters}},
         kRounds * kRoundBytes / mean(as_samples(cycles)), "bytes/cycle/SM");
}

template <typename Mover>
void probe_mover(const char* by) {
  probe_exchange<Mover>(by, 2, 1, 1, false);
  probe_exchange<Mover>(by, 8, 1, 4, false);
  for (const unsigned size : {2, 4, 8, 16}) {
    probe_exchange<Mover>(by, size, size, 1, false);
    // Ranks 0 and 1 share a TPC, so only a greater distance makes all the data leave theirs.
    for (unsigned distance = 1; distance < size; distance *= 2) {
      probe_exchange<Mover>(by, size, size, distance, true);
    }
  }
}

}  // namespace

void probe_dsmem() {
  for (const auto [size, rank] : {uint2{2, 0}, {2, 1}, {8, 1}, {8, 2}, {8, 4}, {8, 7}, {16, 15}}) {
    report("dsmem.latency", {{"size", size}, {"rank", rank}},
           cycles_per_step(ChainedLoad{rank}, {size, 1, size}, Active::OneLane), "cycles");
  }
  probe_mover<ByThreads<false, 16>>("load");
  probe_mover<ByThreads<true, 16>>("store");
  probe_exchange<ByThreads<false, 16>>("load", 2, 1, 0, false);
  probe_exchange<ByThreads<false, 4>>("word_load", 2, 1, 1, false);
  probe_exchange<ByThreads<true, 4>>("word_store", 2, 1, 1, false);
  probe_exchange<ByThreads<false, 4, 36>>("scattered_load", 2, 1, 1, false);
  probe_exchange<ByThreads<true, 4, 36>>("scattered_store", 2, 1, 1, false);
  probe_exchange<ByReductions<4>>("word_add", 2, 1, 1, false);
  probe_exchange<ByReductions<36>>("scattered_add", 2, 1, 1, false);
  probe_mover<ByTma>("bulk");
}

}  // namespace probes
