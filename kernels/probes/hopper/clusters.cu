// Where the blocks of clusters run, what launching them costs, and their barrier.

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "families.cuh"
#include "hopper/block.cuh"

namespace probes {
namespace {

constexpr unsigned kLifeNanoseconds = 100'000;

struct Birth {
  std::uint64_t time;
  unsigned sm;
};

__global__ void note_birth(Birth* births) {
  const std::uint64_t start = nanoseconds();
  births[blockIdx.x] = {start, sm_id()};
  while (nanoseconds() - start < kLifeNanoseconds) {
  }
}

/// The SMs of each cluster that started before any ended.
std::vector<std::vector<unsigned>> first_wave(const Grid& grid) {
  const DeviceArray<Birth> births(grid.blocks);
  Launch(note_birth, grid)(births.data());
  const std::vector<Birth> all = births.read();
  std::vector<std::vector<unsigned>> clusters;
  for (unsigned first = 0; first < grid.blocks; first += grid.cluster) {
    if (all[first].time < all.front().time + kLifeNanoseconds / 2) {
      clusters.emplace_back();
      for (unsigned rank = 0; rank < grid.cluster; ++rank) {
        clusters.back().push_back(all[first + rank].sm);
      }
    }
  }
  return clusters;
}

/// Shared memory limits an SM to `per_sm` blocks.
void probe_placement(unsigned size, unsigned per_sm) {
  const unsigned shared_bytes = properties().sharedMemPerMultiprocessor / per_sm - 2 * kKiB;
  const Grid grid{(sm_count() * per_sm / size + 1) * size, kWarpgroupWarps, size, shared_bytes};
  const std::vector<std::vector<unsigned>> clusters = first_wave(grid);
  std::set<unsigned> used;
  unsigned most_together = 0;
  std::string listed;
  for (unsigned index = 0; index < clusters.size(); ++index) {
    std::map<unsigned, unsigned> blocks_on;
    for (const unsigned sm : clusters[index]) {
      if (index == 0) {
        listed += (listed.empty() ? "" : "+") + std::to_string(sm);
      }
      used.insert(sm);
      most_together = std::max(most_together, ++blocks_on[sm]);
    }
  }
  const std::vector<Parameter> shape = {{"size", size}, {"blocks_per_sm", per_sm}};
  report("clusters.resident", shape, clusters.size(), "clusters");
  report("clusters.resident_by_driver", shape, Launch(note_birth, grid).resident_clusters(),
         "clusters");
  report("clusters.most_on_one_sm", shape, most_together, "blocks");
  report("clusters.sms_used", {shape[0], shape[1], {"first", listed}}, used.size(), "count");
}

__global__ void do_nothing() {}

void probe_launch_cost(unsigned size) {
  constexpr unsigned kLaunches = 50;
  constexpr unsigned kFewBlocks = 96;
  constexpr unsigned kManyBlocks = 32 * kKiB;
  const auto time = [size](unsigned launches, unsigned blocks) {
    const Launch launch(do_nothing, {blocks, kWarpgroupWarps, size, 0});
    return time_launch([&] {
      hold_queue();
      for (unsigned count = 0; count < launches; ++count) {
        launch();
      }
    });
  };
  report("clusters.queued_kernel", {{"size", size}},
         (time(2 * kLaunches, kFewBlocks) - time(kLaunches, kFewBlocks)) / kLaunches, "cycles");
  report("clusters.block_interval", {{"size", size}},
         (time(1, 2 * kManyBlocks) - time(1, kManyBlocks)) / kManyBlocks, "cycles");
}

/// Each block has its SM to itself, so the next starts only when a whole cluster's SMs are free.
void probe_turnover(unsigned size) {
  constexpr unsigned kWaves = 64;
  const unsigned wave =
      size == 0 ? sm_count() : size * Launch(do_nothing, {size, 1, size}).resident_clusters();
  const auto time = [&](unsigned waves) {
    const Launch launch(do_nothing, {waves * wave, 1, size});
    return time_launch([&] {
      hold_queue();
      launch();
    });
  };
  report("clusters.turnover", {{"size", size}}, (time(2 * kWaves) - time(kWaves)) / kWaves,
         "cycles");
}

/// Unless it is relaxed, an arrival is also a fence.
template <bool kRelaxed>
struct ClusterBarrier {
  __device__ void operator()(Steps&) const {
    if constexpr (kRelaxed) {
      asm volatile("barrier.cluster.arrive.relaxed.aligned;" : : : "memory");
    } else {
      asm volatile("barrier.cluster.arrive.aligned;" : : : "memory");
    }
    asm volatile("barrier.cluster.wait.aligned;" : : : "memory");
  }
};

void probe_barrier(unsigned size) {
  for (const unsigned warps : {1, 12}) {
    const Grid grid{size, warps, size};
    report("clusters.barrier", {{"size", size}, {"warps", warps}, {"order", "relaxed"}},
           cycles_per_step(ClusterBarrier<true>{}, grid, Active::AllLanes), "cycles");
    report("clusters.barrier", {{"size", size}, {"warps", warps}, {"order", "release"}},
           cycles_per_step(ClusterBarrier<false>{}, grid, Active::AllLanes), "cycles");
  }
}

}  // namespace

void probe_clusters() {
  probe_launch_cost(0);
  probe_turnover(0);
  for (const unsigned size : {1, 2, 4, 8, 16}) {
    for (const unsigned per_sm : {1, 2, 16}) {
      probe_placement(size, per_sm);
    }
    probe_launch_cost(size);
    probe_turnover(size);
    probe_barrier(size);
  }
}

}  // namespace probes
