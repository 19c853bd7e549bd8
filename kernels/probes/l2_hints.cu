// How much data the L2 keeps for an evict_last hint while other data streams through it.

#include "families.cuh"
#include "support/gpu.cuh"
#include "support/report.cuh"

namespace probes {
namespace {

/// One line in so many is timed. An odd number reaches every slice.
constexpr unsigned kSampling = 61;
/// Less than the difference between a hit and a miss, and more than the spread of either.
constexpr unsigned kMissMargin = 120;

template <bool kLast>
__global__ void read_with_hint(const uint4* data) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy;
  if (kLast) {
    asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  }
  unsigned word;
  asm volatile("ld.global.cg.L2::cache_hint.u32 %0, [%1], %2;"
               : "=r"(word)
               : "l"(data + blockIdx.x * blockDim.x + threadIdx.x), "l"(policy));
  keep(word);
#endif
}

__global__ void time_lines(const uint4* data, unsigned count, unsigned* cycles) {
  __shared__ volatile unsigned sink;
  for (unsigned sample = 0; sample < count; ++sample) {
    const unsigned start = now();
    sink = __ldcg(&data[sample * kSampling * (kLineBytes / sizeof(uint4))].x);
    cycles[sample] = now() - start;
  }
}

/// The latencies of a sample of its lines, after a flush of the L2.
std::vector<unsigned> latencies_after_flush(const DeviceArray<uint4>& data) {
  const DeviceArray<unsigned> cycles(data.bytes() / kLineBytes / kSampling);
  flush_l2();
  time_lines<<<1, 1>>>(data.data(), cycles.size(), cycles.data());
  return cycles.read();
}

/// A hit in the far partition takes about as long as a miss in the near one, so each line is
/// compared with a miss on itself.
double bytes_kept(const DeviceArray<uint4>& data, const std::vector<unsigned>& misses) {
  const std::vector<unsigned> latencies = latencies_after_flush(data);
  double balance = 0;  // A refresh delays as many of the first misses as of the second.
  for (std::size_t sample = 0; sample < misses.size(); ++sample) {
    balance += latencies[sample] + kMissMargin < misses[sample] ? 1 : 0;
    balance -= misses[sample] + kMissMargin < latencies[sample] ? 1 : 0;
  }
  return balance / misses.size() * data.bytes();
}

}  // namespace

void probe_l2_hints() {
  if (properties().major < 8) {
    return;
  }
  const DeviceArray<uint4> data(properties().l2CacheSize / 2 / sizeof(uint4));
  const unsigned blocks = data.size() / kMostThreads;
  const std::vector<unsigned> misses = latencies_after_flush(data);
  read_with_hint<true><<<blocks, kMostThreads>>>(data.data());
  report("l2.kept", {{"after", "evict_last"}}, bytes_kept(data, misses), "bytes");
  report("l2.kept", {{"after", "plain_reads"}}, bytes_kept(data, misses), "bytes");
  read_with_hint<false><<<blocks, kMostThreads>>>(data.data());
  report("l2.kept", {{"after", "evict_first"}}, bytes_kept(data, misses), "bytes");
  check(cudaCtxResetPersistingL2Cache());
}

}  // namespace probes
