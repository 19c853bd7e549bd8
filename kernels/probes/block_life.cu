// When a block's warps start, and when its place on the SM is free again.

#include <algorithm>

#include "families.cuh"
#include "support/registers.cuh"
#include "support/report.cuh"
#include "support/topology.cuh"

namespace probes {
namespace {

constexpr unsigned kLifeCycles = 20'000;

enum class Ending { Plain, Store, ScatteredStores };

struct Birth {
  unsigned sm;
  unsigned time;
};

/// Notes when each warp starts, and lives for a known time.
template <Ending kEnding>
__global__ void live(Birth* births, unsigned* scratch, unsigned* /*null*/) {
  const unsigned start = now();
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  births[thread / kWarpSize] = {sm_id(), start};
  unsigned* const target = scratch + (kEnding == Ending::Store ? thread : threadIdx.x * kWarpSize);
  spin_until(start, kLifeCycles);
  if (kEnding == Ending::Store || kEnding == Ending::ScatteredStores) {
    *target = start;
  }
}

/// The births of every warp, by block.
template <typename Kernel>
std::vector<std::vector<Birth>> watch(Kernel kernel, unsigned blocks_per_sm, unsigned threads,
                                      unsigned shared_bytes) {
  const unsigned blocks = blocks_per_sm * sm_count();
  const unsigned warps = threads / kWarpSize;
  const DeviceArray<Birth> births(blocks * warps);
  const DeviceArray<unsigned> scratch(blocks * threads);
  if (shared_bytes > 0) {
    allow_shared(kernel, shared_bytes);
  }
  for (int run = 0; run < 2; ++run) {
    kernel<<<blocks, threads, shared_bytes>>>(births.data(), scratch.data(), nullptr);
  }
  const std::vector<Birth> all = births.read();
  std::vector<std::vector<Birth>> by_block;
  for (auto first = all.begin(); first != all.end(); first += warps) {
    by_block.emplace_back(first, first + warps);
  }
  return by_block;
}

/// When blocks started on `sm`, in order, counted from the first.
std::vector<double> starts_on(unsigned sm, const std::vector<std::vector<Birth>>& blocks) {
  std::vector<double> starts;
  unsigned first = 0;
  for (const std::vector<Birth>& warps : blocks) {
    if (warps.front().sm == sm) {
      first = starts.empty() ? warps.front().time : first;
      starts.push_back(static_cast<int>(warps.front().time - first));
    }
  }
  std::sort(starts.begin(), starts.end());
  return starts;
}

/// With room for one block on an SM: from the end of its work to its successor's first instruction.
template <Ending kEnding>
void probe_succession(const char* ending) {
  for (const unsigned threads : {32, 256, 1024}) {
    const auto blocks = watch(live<kEnding>, 16, threads, properties().sharedMemPerBlockOptin);
    std::vector<double> gaps;
    for (const unsigned sm : all_sms().sms) {
      const std::vector<double> starts = starts_on(sm, blocks);
      for (std::size_t index = 1; index < starts.size(); ++index) {
        gaps.push_back(starts[index] - starts[index - 1] - kLifeCycles);
      }
    }
    for (const unsigned percent : {10, 50, 90}) {
      report("block.succession",
             {{"ending", ending}, {"threads", threads}, {"percentile", percent}},
             percentile(gaps, percent), "cycles");
    }
  }
}

/// Only each block's first warp lives on, and only block 0 ends before the others.
template <unsigned kWords>
__global__ void live_in_one_warp(Birth* births, unsigned* /*scratch*/, unsigned* null) {
  const unsigned start = now();
  births[(blockIdx.x * blockDim.x + threadIdx.x) / kWarpSize] = {sm_id(), start};
  if (null != nullptr) {
    claim_registers<kWords>(null);
  }
  if (threadIdx.x < kWarpSize) {
    spin_until(start, blockIdx.x == 0 ? kLifeCycles / 2 : kLifeCycles);
  }
}

/// Counts the blocks that start when one block has ended. That is one on its own SM, unless the
/// warps of other blocks have freed their resources as they exited.
template <unsigned kWords>
void probe_early_release(const char* registers) {
  for (const unsigned threads : {256, 1024}) {
    const auto blocks = watch(live_in_one_warp<kWords>, 32, threads, 0);
    const auto successors = [&](unsigned sm) {
      const std::vector<double> starts = starts_on(sm, blocks);
      return std::count_if(starts.begin(), starts.end(), [](double start) {
        return start > kLifeCycles / 2 && start < kLifeCycles;
      });
    };
    const unsigned sm = blocks.front().front().sm;
    for (const auto& [where, other] :
         {std::pair{"same_sm", sm}, {"same_tpc", sm ^ 1}, {"other_tpc", sm ^ 2}}) {
      report("block.successors", {{"where", where}, {"threads", threads}, {"registers", registers}},
             successors(other), "blocks");
    }
  }
}

void probe_warp_skew() {
  const auto blocks = watch(live<Ending::Plain>, 8, kMostThreads, 0);
  for (const unsigned warp : {1, 2, 3, 4, 8, 16, 31}) {
    std::vector<double> delays;
    for (const std::vector<Birth>& warps : blocks) {
      delays.push_back(static_cast<int>(warps[warp].time - warps.front().time));
    }
    report("block.warp_start", {{"warp", warp}}, median(delays), "cycles");
  }
}

}  // namespace

void probe_block_life() {
  probe_warp_skew();
  probe_early_release<1>("few");
  probe_early_release<40>("many");
  probe_succession<Ending::Plain>("plain");
  probe_succession<Ending::Store>("store");
  probe_succession<Ending::ScatteredStores>("scattered_stores");
}

}  // namespace probes
