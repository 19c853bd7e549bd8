// The SM clock while the tensor cores work: it falls at once, and again at the power limit.

#include "families.cuh"
#include "hopper/tma.cuh"
#include "hopper/wgmma.cuh"

namespace probes {
namespace {

struct Span {
  std::uint64_t start;
  std::uint64_t end;
  unsigned cycles;
};

using FullRate = Products<256, Input::Bf16, Source::Shared, 8, 1>;
constexpr unsigned kLoadRounds = 200;

__global__ void __launch_bounds__(2 * kWarpgroupThreads, 1) load_gpu(bool zeros, Span* span) {
  fill_tiles(zeros);
  Operands operands;
  const std::uint64_t start = nanoseconds();
  const unsigned first_cycle = now();
#pragma unroll 1
  for (unsigned round = 0; round < kLoadRounds; ++round) {
    FullRate::run(operands);
  }
  finish_products(operands);
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *span = {start, nanoseconds(), now() - first_cycle};
  }
}

/// Kernels of about 0.2 ms follow each other; each row is of the first to end after some time.
void probe_clock_under_load(bool zeros, unsigned kernels) {
  const DeviceArray<Span> spans(kernels);
  const Launch launch(load_gpu, {sm_count(), 2 * kWarpgroupWarps});
  for (unsigned kernel = 0; kernel < kernels; ++kernel) {
    launch(zeros, spans.data() + kernel);
  }
  const std::vector<Span> all = spans.read();
  std::uint64_t microseconds = 100;
  for (const Span& span : all) {
    if (span.end - all.front().start >= microseconds * 1000) {
      const std::vector<Parameter> when = {{"data", zeros ? "zeros" : "random"},
                                           {"after_us", microseconds}};
      report("tensor_clock.sustained", when, span.cycles * 1e3 / (span.end - span.start), "MHz");
      report("tensor_clock.sustained_interval", when,
             span.cycles / (2.0 * kLoadRounds * FullRate::kInGroup), "cycles");
      microseconds *= 4;
    }
  }
}

constexpr unsigned kSliceMicroseconds = 10;
constexpr unsigned kSlices = 60;
constexpr unsigned kQuietSlices = 10;
constexpr unsigned kTilesOfBlock = 4;
constexpr unsigned kBurstCycles = 360'000;  ///< About twenty slices.

__device__ void wait_for_slice(std::uint64_t start, unsigned slice) {
  while (nanoseconds() - start < slice * kSliceMicroseconds * 1000) {
  }
}

/// The first `busy` blocks multiply for a while, for one cycle in each `period`. Another warp of
/// each block notes the clock of every slice of time, and a sixth, if there is one, streams tiles
/// from the L2 during the first two thirds of the products.
__global__ void __launch_bounds__(2 * kWarpgroupThreads, 1)
    watch_burst(const __grid_constant__ TiledLoad<2> copy, unsigned busy, unsigned period,
                float* megahertz) {
  constexpr unsigned kGroupCycles = FullRate::kInGroup * 128;
  fill_tiles();
  Mbarrier::set_up();
  const std::uint64_t start = nanoseconds();
  if (warp_id() < kWarpgroupWarps && blockIdx.x < busy) {
    Operands operands;
    wait_for_slice(start, kQuietSlices);
    __syncwarp();
#pragma unroll 1
    for (unsigned round = 0; round < kBurstCycles / (period * kGroupCycles); ++round) {
      const unsigned begun = now();
      FullRate::run(operands);
      spin_until(begun, period > 1 ? period * kGroupCycles : 0);
    }
    finish_products(operands);
  } else if (warp_id() == kWarpgroupWarps) {
    for (unsigned slice = 0; slice < kSlices; ++slice) {
      const std::uint64_t begun = nanoseconds();
      const unsigned first_cycle = now();
      wait_for_slice(start, slice + 1);
      const unsigned cycles = now() - first_cycle;
      megahertz[blockIdx.x * kSlices + slice] = cycles * 1e3F / (nanoseconds() - begun);
    }
  } else if (warp_id() > kWarpgroupWarps && elected()) {
    wait_for_slice(start, kQuietSlices);
    stream_loads(copy, {blockIdx.x * kTilesOfBlock, kTilesOfBlock}, kTilesOfBlock, 0);
  }
}

/// Each row is the median over the busy SMs.
void probe_burst(unsigned busy, unsigned period, bool with_loads = false) {
  const Tiling tiling = packed_tiling(16 * kKiB);
  const Buffer buffer(sm_count() * kTilesOfBlock * tiling.bytes());
  const DeviceArray<float> megahertz(sm_count() * kSlices);
  hold_queue();
  Launch(watch_burst, {sm_count(), kWarpgroupWarps + 1 + with_loads})(
      TiledLoad<2>(buffer, tiling), busy, period, megahertz.data());
  const std::vector<float> all = megahertz.read();
  const auto row = [&](const char* when, unsigned from, unsigned to) {
    std::vector<double> sms;
    for (auto first = all.begin(); first != all.begin() + busy * kSlices; first += kSlices) {
      sms.push_back(mean({first + from, first + to}));
    }
    report("tensor_clock.burst",
           {{"busy_sms", busy}, {"period", period}, {"loads", with_loads}, {"when", when}},
           median(sms), "MHz");
  };
  row("start", 0, 1);
  row("before", 1, kQuietSlices);
  row("first_slice", kQuietSlices, kQuietSlices + 1);
  row("early", kQuietSlices + 1, kQuietSlices + 4);
  row("during", kQuietSlices + 4, kQuietSlices + 8);
  row("late", kQuietSlices + 8, kQuietSlices + 12);
  row("just_after", kQuietSlices + 22, kQuietSlices + 25);
  row("long_after", kSlices - 10, kSlices);
}

}  // namespace

void probe_tensor_clock() {
  for (const unsigned busy : {1U, 16U, 32U, 64U, sm_count()}) {
    probe_burst(busy, 1);
  }
  for (const unsigned period : {2, 4, 16, 256}) {
    probe_burst(sm_count(), period);
  }
  probe_burst(sm_count(), 1, true);
  probe_clock_under_load(true, 100);
  probe_clock_under_load(false, 2000);
}

}  // namespace probes
