// DRAM bandwidth by pattern, over buffers far larger than the L2.

#include "families.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kDepth = 4;  ///< Accesses by each thread, so that launching is not the limit.

template <typename Word>
using Read = Load<Word, Level::L2>;

/// Runs of `run` bytes, `stride` apart. Each lap of the buffer moves on by a line.
struct Strided {
  __device__ std::size_t operator()(std::size_t byte) const {
    const std::size_t place = (byte >> run_bits) * stride;
    const std::size_t within = byte & ((1U << run_bits) - 1);
    return (place + (place >> footprint_bits) * kLineBytes + within) &
           ((1ULL << footprint_bits) - 1);
  }

  unsigned run_bits;
  unsigned stride;
  unsigned footprint_bits;
};

/// Aligned runs in an order without pattern.
struct Scattered {
  __device__ std::size_t operator()(std::size_t byte) const {
    const std::size_t run = scramble(byte >> run_bits) >> (64 - footprint_bits + run_bits);
    return run << run_bits | (byte & ((1U << run_bits) - 1));
  }

  unsigned run_bits;
  unsigned footprint_bits;
};

template <typename Access, typename Pattern>
__global__ void visit(Access access, unsigned width, Pattern pattern) {
  unsigned digest = 0;
#pragma unroll
  for (unsigned step = 0; step < kDepth; ++step) {
    const std::size_t index = (std::size_t{blockIdx.x} * kDepth + step) * kThreads + threadIdx.x;
    digest ^= access(access.locate(pattern(index * width)));
  }
  keep(digest);
}

__global__ void copy(const uint4* __restrict__ from, uint4* __restrict__ to) {
#pragma unroll
  for (unsigned step = 0; step < kDepth; ++step) {
    const std::size_t index = (std::size_t{blockIdx.x} * kDepth + step) * kThreads + threadIdx.x;
    to[index] = from[index];
  }
}

/// One block in `period` writes, from the buffer's end downwards; the others read from its start.
__global__ void read_and_write(char* base, unsigned period) {
  const unsigned turn = blockIdx.x / period;
  const bool writes = blockIdx.x % period == 0;
  const std::size_t tile = writes ? gridDim.x - 1 - turn : blockIdx.x - 1 - turn;
  unsigned digest = 0;
#pragma unroll
  for (unsigned step = 0; step < kDepth; ++step) {
    char* const address = base + ((tile * kDepth + step) * kThreads + threadIdx.x) * sizeof(uint4);
    digest ^= writes ? Store<uint4>{}(address) : Read<uint4>{}(address);
  }
  keep(digest);
}

/// Runs of 2^`run_bits` bytes completed in a cycle, out of `runs`.
template <typename Access, typename Pattern>
double runs_per_cycle(const Access& access, unsigned width, const Pattern& pattern,
                      std::size_t runs) {
  const unsigned blocks = (runs << pattern.run_bits) / width / kThreads / kDepth;
  return runs / time_launch([&] { visit<<<blocks, kThreads>>>(access, width, pattern); });
}

template <typename Access>
void probe_strides(const char* probe, const Buffer& buffer, unsigned width, unsigned run) {
  const unsigned footprint_bits = log2_of(buffer.bytes());
  for (unsigned stride = std::max(run, kSectorBytes); stride <= 8 * kKiB; stride *= 2) {
    const Strided pattern{log2_of(run), stride, footprint_bits};
    const std::size_t runs = buffer.bytes() / std::min(stride, kLineBytes);
    report(probe, {{"run", run}, {"stride", stride}},
           runs_per_cycle(Access{buffer.data()}, width, pattern, runs), "runs/cycle");
  }
}

template <typename Access>
void probe_random(const char* probe, const Buffer& buffer, unsigned width, unsigned run) {
  const Scattered pattern{log2_of(run), log2_of(buffer.bytes())};
  const std::size_t runs = buffer.bytes() / std::max(run, kLineBytes);
  report(probe, {{"run", run}}, runs_per_cycle(Access{buffer.data()}, width, pattern, runs),
         "runs/cycle");
}

void probe_streams(const Buffer& buffer) {
  const Strided dense{log2_of(16), 16, log2_of(buffer.bytes())};
  const std::size_t words = buffer.bytes() / 16;
  report("dram.read", {}, 16 * runs_per_cycle(Read<uint4>{buffer.data()}, 16, dense, words),
         "bytes/cycle");
  report("dram.write", {}, 16 * runs_per_cycle(Store<uint4>{buffer.data()}, 16, dense, words),
         "bytes/cycle");
  uint4* const data = reinterpret_cast<uint4*>(buffer.data());
  const double cycles = time_launch(
      [&] { copy<<<words / 2 / kThreads / kDepth, kThreads>>>(data, data + words / 2); });
  report("dram.copy", {}, buffer.bytes() / cycles, "bytes/cycle");
}

void probe_write_shares(const Buffer& buffer) {
  const unsigned blocks = buffer.bytes() / sizeof(uint4) / kThreads / kDepth;
  for (const unsigned period : {128, 32, 8, 3}) {
    const double cycles =
        time_launch([&] { read_and_write<<<blocks, kThreads>>>(buffer.data(), period); });
    report("dram.mixed", {{"one_write_in", period}}, buffer.bytes() / cycles, "bytes/cycle");
  }
}

/// With one request in flight for each warp, latency is warps over rate.
void probe_loaded_latency(const Buffer& buffer) {
  for (const unsigned warps : {1, 4, 8, 12, 16, 20, 24, 32}) {
    const Crew crew{all_sms(), warps};
    for (const unsigned width : {4, 16}) {
      const Lanes lanes = strided_lanes(width);
      const double rate =
          width == 4 ? sweep_rate<1>(Read<unsigned>{buffer.data()}, lanes, buffer.bytes(), crew)
                     : sweep_rate<1>(Read<uint4>{buffer.data()}, lanes, buffer.bytes(), crew);
      report("dram.loaded_round_trip", {{"warps", warps}, {"request_bytes", lanes.span()}},
             crew.total_warps() / rate, "cycles");
    }
  }
}

}  // namespace

void probe_dram() {
  const std::size_t most_bytes = std::min(properties().totalGlobalMem / 2, 2048 * kMiB);
  const Buffer buffer(std::size_t{1} << log2_of(most_bytes));
  probe_streams(buffer);
  probe_write_shares(buffer);
  probe_loaded_latency(buffer);
  probe_strides<Read<unsigned>>("dram.strided_read", buffer, 4, 4);
  probe_strides<Read<uint4>>("dram.strided_read", buffer, 16, kLineBytes);
  probe_strides<Store<unsigned>>("dram.strided_write", buffer, 4, 4);
  probe_strides<Store<uint4>>("dram.strided_write", buffer, 16, kSectorBytes);
  probe_strides<Store<uint4>>("dram.strided_write", buffer, 16, kLineBytes);
  probe_random<Read<unsigned>>("dram.random_read", buffer, 4, 4);
  probe_random<Store<unsigned>>("dram.random_write", buffer, 4, 4);
  for (const unsigned run : {32, 64, 128, 256, 512, 1024, 4096}) {
    probe_random<Read<uint4>>("dram.random_read", buffer, 16, run);
    probe_random<Store<uint4>>("dram.random_write", buffer, 16, run);
  }
}

}  // namespace probes
