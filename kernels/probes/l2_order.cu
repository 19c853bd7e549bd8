// What a hit in the L2 waits for: a store that is held up in its slice, and other SMs' misses.

#include "families.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

constexpr unsigned kTrials = 32;

using Read = Load<unsigned, Level::L2>;

/// Warp 1 misses on half of a line, and then stores `offset` bytes further on. Warp 0 then times a
/// hit in the next line, which is in the same slice.
__global__ void hit_behind_store(char* base, const unsigned* places, unsigned offset,
                                 double* cycles) {
  constexpr unsigned kHeadStart = 100;
  if (sm_id() != 0) {
    hold_sm();
    return;
  }
#pragma unroll 1
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    char* const line = base + places[trial] / (4 * kKiB) * (4 * kKiB);
    keep(Read{}(line + kLineBytes));
    __syncthreads();
    if (threadIdx.x >= kWarpSize) {
      const unsigned late = Read{}(line);
      Store<unsigned>{}(line + offset);
      keep(late);
    } else {
      spin_until(now(), kHeadStart);
      cycles[trial] = time_one(Read{}, line + kLineBytes);
    }
    __syncthreads();
  }
}

void probe_stores(const Buffer& buffer, const std::vector<unsigned>& places) {
  const DeviceArray<unsigned> table(places);
  const DeviceArray<double> cycles(kTrials);
  for (const auto& [line, offset] :
       {std::pair{"pending", kLineBytes / 2}, {"other", 4 * kLineBytes}}) {
    flush_l2();
    hit_behind_store<<<sm_count(), 2 * kWarpSize>>>(buffer.data(), table.data(), offset,
                                                    cycles.data());
    report("l2.hit_behind_store", {{"line", line}}, median(cycles.read()), "cycles");
  }
}

/// SM 0 times hits, while so many warps of every SM miss at random places of 2^28 bytes.
__global__ void hit_amid_misses(Read hit, const unsigned* places, Read miss, unsigned warps,
                                unsigned zero, double* cycles) {
  constexpr unsigned kMissingCycles = 30'000;  // Too short to evict the lines that are timed.
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned start = now();
  if (warp == 0 && sm_id() == 0) {
    spin_until(start, 3000);
#pragma unroll 1
    for (unsigned trial = 0; trial < kTrials; ++trial) {
      char* const address = hit.locate(places[trial]);
      keep(reinterpret_cast<std::uintptr_t>(address));
      cycles[trial] = time_one(hit, address);
    }
  } else if (warp > 0 && warp <= warps) {
    std::uint64_t draws = std::uint64_t{sm_id() * kMostWarps + warp} << 20;
    unsigned word = 0;
    while (now() - start < kMissingCycles) {
      word = miss(miss.locate((scramble(++draws) >> 43) * kLineBytes + (word & zero)));
    }
    keep(word);
  } else {
    hold_sm();
  }
}

void probe_hits_amid_misses(const char* home, const Buffer& buffer,
                            const std::vector<unsigned>& places) {
  constexpr unsigned kRuns = 8;
  const Buffer missed(256 * kMiB);
  const DeviceArray<unsigned> table(places);
  const DeviceArray<double> cycles(kTrials);
  for (const unsigned warps : {0, 1, 2, 4, 8, 16, 31}) {
    std::vector<double> means;
    for (unsigned run = 0; run < kRuns; ++run) {
      flush_l2();
      for (const unsigned missing : {0U, warps}) {
        hit_amid_misses<<<sm_count(), kMostThreads>>>(
            Read{buffer.data()}, table.data() + run * kTrials, Read{missed.data()}, missing, 0,
            cycles.data());
      }
      means.push_back(mean(cycles.read()));
    }
    report("l2.hit_amid_misses", {{"home", home}, {"warps", warps}}, mean(means), "cycles");
  }
}

}  // namespace

void probe_l2_order() {
  const Buffer buffer(8 * kMiB);
  const Halves halves = find_halves(buffer, spaced(37 * kLineBytes, buffer.bytes() - 4 * kKiB));
  probe_stores(buffer, halves.near_places);
  probe_hits_amid_misses("near", buffer, halves.near_places);
  if (halves.distinct()) {
    probe_hits_amid_misses("far", buffer, halves.far_places);
  }
}

}  // namespace probes
