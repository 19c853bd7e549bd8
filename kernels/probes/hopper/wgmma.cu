// The rate and latency of wgmma, the depth of its queue, and moving registers between warpgroups.

#include "hopper/wgmma.cuh"

#include "families.cuh"

namespace probes {
namespace {

constexpr unsigned kMostWarpgroups = 3;
constexpr unsigned kRounds = 128;

template <typename Group>
__global__ void __launch_bounds__(kMostWarpgroups* kWarpgroupThreads, 1)
    repeat_group(unsigned swizzle, unsigned* cycles) {
  fill_tiles();
  Operands operands(swizzle);
  Group::run(operands);
  wait_for_products<0>();
  __syncthreads();
  const unsigned start = now();
#pragma unroll 1
  for (unsigned round = 0; round < kRounds; ++round) {
    Group::run(operands);
  }
  finish_products(operands);
  atomicMax(cycles, now() - start);
}

template <typename Group>
double cycles_per_group(unsigned warpgroups, unsigned swizzle = 128) {
  const Launch launch(repeat_group<Group>, {1, warpgroups * kWarpgroupWarps});
  const DeviceArray<unsigned> cycles[] = {DeviceArray<unsigned>(1), DeviceArray<unsigned>(1)};
  for (const DeviceArray<unsigned>& pass : cycles) {
    launch(swizzle, pass.data());
  }
  return as_samples(cycles[1]).front() / kRounds;
}

const char* name_of(Source source) {
  return source == Source::Shared ? "shared" : "registers";
}

template <unsigned kColumns, Input kInput, Source kSource>
void probe_rate(const char* input, unsigned warpgroups, unsigned swizzle = 128) {
  using Group = Products<kColumns, kInput, kSource, 8, 1>;
  report("wgmma.interval",
         {{"input", input},
          {"n", kColumns},
          {"a", name_of(kSource)},
          {"swizzle", swizzle},
          {"warpgroups", warpgroups}},
         cycles_per_group<Group>(warpgroups, swizzle) / (Group::kInGroup * warpgroups), "cycles");
}

template <unsigned kColumns, Source kSource, unsigned kCount>
void probe_group_latency() {
  report("wgmma.group_latency", {{"n", kColumns}, {"a", name_of(kSource)}, {"products", kCount}},
         cycles_per_group<Products<kColumns, Input::Bf16, kSource, kCount, 0>>(1), "cycles");
}

template <Source kSource, unsigned... kColumns>
void probe_widths() {
  for (unsigned warpgroups = 1; warpgroups <= kMostWarpgroups; ++warpgroups) {
    (probe_rate<kColumns, Input::Bf16, kSource>("bf16", warpgroups), ...);
  }
  (probe_group_latency<kColumns, kSource, 1>(), ...);
}

template <unsigned kColumns>
void probe_inputs() {
  probe_rate<kColumns, Input::TransposedBf16, Source::Shared>("transposed_bf16", 2);
  probe_rate<kColumns, Input::Fp8, Source::Shared>("fp8", 2);
  probe_rate<kColumns, Input::Tf32, Source::Shared>("tf32", 2);
  for (const unsigned swizzle : {0, 32, 64}) {
    probe_rate<kColumns, Input::Bf16, Source::Shared>("bf16", 2, swizzle);
  }
  probe_group_latency<kColumns, Source::Shared, 4>();
  probe_group_latency<kColumns, Source::Registers, 4>();
}

constexpr unsigned kBurst = 16;

/// Notes the time after each product of a burst has issued.
template <unsigned kColumns, Source kSource>
__global__ void time_burst(unsigned* cycles) {
  fill_tiles();
  Operands operands;
#pragma unroll 1
  for (unsigned pass = 0; pass < 3; ++pass) {
    unsigned times[kBurst];
    __syncthreads();
    const unsigned start = now();
    begin_products();
#pragma unroll
    for (unsigned step = 0; step < kBurst; ++step) {
      multiply<kColumns, Input::Bf16, kSource>(operands, step);
      times[step] = now();
    }
    commit_products();
    wait_for_products<0>();
#pragma unroll
    for (unsigned step = 0; step < kBurst; ++step) {
      if (threadIdx.x == 0) {
        cycles[step] = times[step] - start;
      }
    }
  }
  finish_products(operands);
}

template <unsigned kColumns, Source kSource>
void probe_burst() {
  const DeviceArray<unsigned> cycles(kBurst);
  Launch(time_burst<kColumns, kSource>, {1, kWarpgroupWarps})(cycles.data());
  const std::vector<double> times = as_samples(cycles);
  for (const unsigned products : {1, 2, 3, 4, 5, 6, 8, 12, 16}) {
    report("wgmma.burst_issued", {{"n", kColumns}, {"a", name_of(kSource)}, {"products", products}},
           times[products - 1], "cycles");
  }
}

struct Begin {
  __device__ void operator()(Steps&) const { begin_products(); }
};

/// The launch bounds give each thread 168 registers. Warpgroup 0 gives some up after a while, and
/// warpgroup 1 waits for them; then both go back. Notes the time around each change.
__global__ void __launch_bounds__(kMostWarpgroups* kWarpgroupThreads, 1)
    move_registers(uint4* times) {
  const unsigned warpgroup = warp_id() / kWarpgroupWarps;
  uint4 time{};
#pragma unroll 1
  for (unsigned pass = 0; pass < 3; ++pass) {
    __syncthreads();
    if (warpgroup == 0) {
      spin_until(now(), 2000);
      time.x = now();
      asm volatile("setmaxnreg.dec.sync.aligned.u32 40;" : : : "memory");
      time.y = now();
      spin_until(time.y, 4000);
      time.z = now();
      asm volatile("setmaxnreg.inc.sync.aligned.u32 168;" : : : "memory");
      time.w = now();
    } else if (warpgroup == 1) {
      asm volatile("setmaxnreg.inc.sync.aligned.u32 232;" : : : "memory");
      time.y = now();
      asm volatile("setmaxnreg.dec.sync.aligned.u32 168;" : : : "memory");
    }
  }
  if (threadIdx.x % kWarpgroupThreads == 0) {
    times[warpgroup] = time;
  }
}

void probe_register_moves() {
  const DeviceArray<uint4> times(kMostWarpgroups);
  Launch(move_registers, {1, kMostWarpgroups * kWarpgroupWarps})(times.data());
  const std::vector<uint4> time = times.read();
  report("wgmma.setmaxnreg", {{"change", "release"}}, time[0].y - time[0].x, "cycles");
  report("wgmma.setmaxnreg", {{"change", "take"}}, time[0].w - time[0].z, "cycles");
  report("wgmma.setmaxnreg", {{"change", "hand_over"}}, time[1].y - time[0].x, "cycles");
}

}  // namespace

void probe_wgmma() {
  probe_widths<Source::Shared, 8, 16, 32, 64, 128, 192, 256>();
  probe_widths<Source::Registers, 8, 16, 32, 64, 128, 256>();
  probe_inputs<32>();
  probe_inputs<256>();
  probe_burst<64, Source::Shared>();
  probe_burst<256, Source::Shared>();
  probe_burst<256, Source::Registers>();
  const Grid warpgroup{1, kWarpgroupWarps};
  report("wgmma.idle", {{"operation", "fence"}},
         cycles_per_step(Begin{}, warpgroup, Active::AllLanes), "cycles");
  report("wgmma.idle", {{"operation", "empty_group"}},
         cycles_per_group<Products<8, Input::Bf16, Source::Shared, 0, 0>>(1), "cycles");
  probe_register_moves();
}

}  // namespace probes
