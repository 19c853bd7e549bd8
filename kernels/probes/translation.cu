// Address translation. Where a probe's lines fit in the L2, any rise with the span is the TLBs'.

#include <algorithm>
#include <memory>

#include "families.cuh"
#include "support/chase.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

using Memory = DeviceArray<char>;
using Read = Load<unsigned, Level::L2>;

/// 4 MiB of lines stay in the L2, and a span of 128 MiB in every TLB.
constexpr unsigned kCachedLineBits = 15;
constexpr unsigned kLeastSpanBits = 27;

/// One thread visits `regions` places `stride` apart in turn, at another line of each every time.
/// A TLB with fewer entries than that misses always, if an entry covers no more than the stride.
double cyclic_latency(const Memory& memory, std::size_t stride, unsigned regions) {
  constexpr unsigned kLeastLines = 4096;
  std::vector<std::size_t> places;
  for (unsigned lap = 0; places.size() < kLeastLines; ++lap) {
    for (unsigned region = 0; region < regions; ++region) {
      places.push_back(region * stride + lap * kLineBytes);
    }
  }
  link_cycle(memory, places);
  return latency(GlobalStep<Level::L2>{memory.data(), strided_lanes(0, 1)}, places.size());
}

void probe_reach(const Memory& memory) {
  for (const unsigned mib : {2, 8, 16, 32, 64}) {
    for (const unsigned regions :
         {8, 15, 16, 17, 24, 32, 48, 64, 128, 144, 256, 512, 1024, 2048, 4096, 8192, 32768}) {
      if (regions * mib * kMiB <= memory.bytes()) {
        report("translation.latency", {{"stride_mib", mib}, {"regions", regions}},
               cyclic_latency(memory, mib * kMiB, regions), "cycles");
      }
    }
  }
}

/// Every lane goes to a random one of 2^`line_bits` lines, which are spread over 2^`span_bits`
/// bytes.
template <typename Access>
struct Roam {
  static constexpr unsigned kRequests = 4;

  __device__ std::uint64_t start(unsigned warp) const {
    return (std::uint64_t{warp} * kWarpSize + threadIdx.x % kWarpSize) << 32;
  }

  __device__ unsigned round(std::uint64_t& draws) const {
    unsigned digest = 0;
    for (unsigned request = 0; request < kRequests; ++request) {
      const std::uint64_t line = scramble(++draws) >> (64 - line_bits);
      const std::uint64_t spacing = std::uint64_t{1} << (span_bits - line_bits);
      const std::uint64_t within = scramble(line) >> 32 & (spacing - kLineBytes);
      digest ^= access(access.locate(line * spacing + within));
    }
    return digest;
  }

  Access access;
  Lanes lanes;
  unsigned line_bits;
  unsigned span_bits;
};

template <typename Access>
double roaming_rate(const Memory& memory, unsigned line_bits, unsigned span_bits, Crew crew) {
  const Roam<Access> work{{memory.data()}, {}, line_bits, span_bits};
  return kWarpSize * requests_per_cycle(work, crew);
}

/// Shows which SMs share the unit that serves their TLBs' misses.
void probe_groups(const Memory& memory) {
  for (const SmGroup& group : telling_groups()) {
    for (const unsigned bits : {kLeastSpanBits, log2_of(memory.bytes())}) {
      report("translation.cached_read_by_group",
             {{"group", group.name},
              {"sms", group.sms.size()},
              {"span_mib", (std::size_t{1} << bits) / kMiB}},
             roaming_rate<Read>(memory, kCachedLineBits, bits, {group}), "sectors/cycle");
    }
  }
}

void probe_rates(const Memory& memory) {
  constexpr unsigned kBitsInLine = 7;
  for (unsigned bits = kLeastSpanBits; std::size_t{1} << bits <= memory.bytes(); ++bits) {
    const Parameter span{"span_mib", (std::size_t{1} << bits) / kMiB};
    report("translation.cached_read", {span},
           roaming_rate<Read>(memory, kCachedLineBits, bits, {all_sms()}), "sectors/cycle");
    report("translation.random_read", {span},
           roaming_rate<Read>(memory, bits - kBitsInLine, bits, {all_sms()}), "sectors/cycle");
    report("translation.random_write", {span},
           roaming_rate<Store<unsigned>>(memory, bits - kBitsInLine, bits, {all_sms()}),
           "sectors/cycle");
  }
}

/// The largest power of two that leaves a tenth of the free memory to others.
std::size_t most_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return std::size_t{1} << log2_of(free - free / 10);
}

/// Memory that nothing has touched, so that no TLB has an entry for it.
auto fresh_memory(std::size_t bytes) {
  char* data = nullptr;
  check(cudaMalloc(&data, bytes));
  return std::shared_ptr<char>(data, [bytes](char* freed) { release(freed, bytes); });
}

/// The places that time_each() takes are counted in MiB. Each is in another slice.
template <typename Access>
struct ByMib : Access {
  __device__ char* locate(std::size_t mib) const {
    return Access::locate(mib * kMiB + mib % 127 * 33 * kLineBytes);
  }
};

/// What the GPU's, or a GPC's, first access to each place takes beyond its second. That rises with
/// the stride until every place needs an entry of its own.
void probe_first_touch() {
  const std::size_t places_that_fit = most_bytes() / (64 * kMiB);
  const unsigned other_gpc = gpcs().size() > 1 ? gpcs()[1].front() : sm_count() / 2;
  const unsigned first_gpc = gpcs().empty() ? 0 : gpcs()[0].front();
  for (const unsigned mib : {2, 4, 8, 16, 32, 64}) {
    const std::vector<unsigned> places =
        spaced(mib, mib * std::min<std::size_t>(256, places_that_fit));
    const auto memory = fresh_memory(places.size() * mib * kMiB);
    const auto cold_reads = [&] {
      flush_l2();
      return mean(time_each(ByMib<Read>{memory.get()}, first_gpc, places));
    };
    // An atomic goes to its line's home, so its latency does not depend on which half has a copy.
    const auto atomics_by = [&](unsigned sm) {
      return mean(time_each(ByMib<AtomicAdd>{memory.get()}, sm, places));
    };
    const auto report_first = [&](const char* by, const auto& pass) {
      const double first = pass();
      report("translation.first_touch", {{"by", by}, {"stride_mib", mib}}, first - pass(),
             "cycles");
    };
    report_first("gpu", cold_reads);
    atomics_by(
        first_gpc);  // A line's first atomic takes longer, to drop the copy that a read left.
    report_first("gpc", [&] { return atomics_by(other_gpc); });
  }
}

__global__ void touch_at_once(char* base, std::size_t stride, double* cycles) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned start = now();
  keep(Read{}(base + index * stride + index % 64 * 4 * kKiB));
  __syncthreads();
  cycles[blockIdx.x] = now() - start;
}

/// Every thread needs a walk of its own, so the last ends when the walkers have done them all.
void probe_walk_rate() {
  constexpr unsigned kLanes = 8;
  constexpr std::size_t kStride = 64 * kMiB;
  const unsigned blocks = std::min<std::size_t>(64, most_bytes() / kStride / kLanes);
  const auto memory = fresh_memory(blocks * kLanes * kStride);
  const DeviceArray<double> cycles(blocks);
  const auto slowest = [&] {
    flush_l2();
    touch_at_once<<<blocks, kLanes>>>(memory.get(), kStride, cycles.data());
    return percentile(cycles.read(), 100);
  };
  const double first = slowest();
  report("translation.walk_interval", {}, (first - slowest()) / (blocks * kLanes), "cycles");
}

}  // namespace

void probe_translation() {
  probe_first_touch();
  probe_walk_rate();
  const Memory memory(most_bytes());
  probe_reach(memory);
  probe_rates(memory);
  probe_groups(memory);
}

}  // namespace probes
