// The throughput of atomics, in the L2 and in shared memory.

#include "families.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

struct ReduceInteger : GlobalAccess {
  __device__ unsigned operator()(Address address) const {
    asm volatile("red.global.add.u32 [%0], %1;" : : "l"(address), "r"(threadIdx.x));
    return 0;
  }
};

struct ReduceFloat : GlobalAccess {
  __device__ unsigned operator()(Address address) const {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(address), "f"(1.0F));
    return 0;
  }
};

struct ReduceDouble : GlobalAccess {
  __device__ unsigned operator()(Address address) const {
    asm volatile("red.global.add.f64 [%0], %1;" : : "l"(address), "d"(1.0));
    return 0;
  }
};

struct SharedAdd : SharedAccess {
  __device__ unsigned operator()(Address address) const {
    unsigned old;
    asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(old) : "r"(address), "r"(threadIdx.x));
    return old;
  }
};

/// Adding one and ignoring the result has an instruction of its own, which counts equal addresses.
struct SharedIncrement : SharedAccess {
  __device__ unsigned operator()(Address address) const {
    asm volatile("red.shared.add.u32 [%0], 1;" : : "r"(address));
    return 0;
  }
};

struct Target {
  const char* name;
  unsigned stride;  ///< Between lanes, in words.
  unsigned lanes;
  unsigned footprint;
};

constexpr Target kTargets[] = {
    {"one_word_one_lane", 0, 1, 1},
    {"one_word", 0, 32, 1},
    {"one_sector", 1, 8, 1},
    {"word_of_each_sector", 8, 4, 1},
    {"one_line", 1, 32, 1},
    {"one_kib", 1, 32, kKiB},
    {"spread_lines", 1, 32, 2 * kMiB},
    {"spread_words", 40, 32, 2 * kMiB},
    {"spread_one_word_each", 0, 32, 2 * kMiB},
};

template <typename Access>
void probe_global(const char* operation, const Buffer& buffer, unsigned width = 4) {
  for (const Target& target : kTargets) {
    const Lanes lanes = strided_lanes(target.stride * width, target.lanes);
    for (const SmGroup& group : {one_sm(), all_sms()}) {
      // One warp on each SM saturates a single line, and more would queue for longer than the
      // window.
      const bool contended = target.footprint == 1 && group.sms.size() > 1;
      const Crew crew{group, contended ? 1 : kMostWarps};
      const double rate =
          repeat_rate(Access{buffer.data()}, lanes, spaced(lanes.span(), target.footprint), crew);
      report("atomics.global",
             {{"operation", operation}, {"target", target.name}, {"group", group.name}},
             rate * lanes.count, "lanes/cycle");
    }
  }
}

/// A slice does one sector at a time, so the rate counts the slices that a set of lines reaches.
void probe_slice_spread(const Buffer& buffer) {
  const auto measure = [&](unsigned lines, unsigned stride) {
    const double rate = repeat_rate(ReduceInteger{buffer.data()}, strided_lanes(4),
                                    spaced(stride, lines * stride), {all_sms(), 8});
    report("atomics.by_lines", {{"lines", lines}, {"stride", stride}}, rate * kWarpSize,
           "lanes/cycle");
  };
  for (unsigned lines = 1; lines <= 4096; lines *= 2) {
    measure(lines, kLineBytes);
  }
  for (unsigned stride = 2 * kLineBytes; stride <= 64 * kKiB; stride *= 2) {
    measure(4096, stride);
  }
}

template <typename Access>
void probe_shared(const char* operation) {
  const auto measure = [&](const char* conflict, unsigned ways, const Lanes& lanes) {
    const double rate = repeat_rate(Access{}, lanes, spaced(kLineBytes, 4 * kKiB),
                                    {one_sm(), kMostWarps, 8 * kKiB});
    report("atomics.shared", {{"operation", operation}, {"conflict", conflict}, {"ways", ways}},
           1 / rate, "cycles/request");
  };
  for (const unsigned ways : {1, 2, 4, 32}) {
    measure("bank", ways, strided_lanes(4 * ways));
    Lanes sharing;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      sharing.offset[lane] = lane / ways * 4;
    }
    measure("word", ways, sharing);
  }
}

}  // namespace

void probe_atomics() {
  const Buffer buffer(256 * kMiB);
  probe_global<ReduceInteger>("red_int", buffer);
  probe_global<ReduceFloat>("red_float", buffer);
  probe_global<ReduceDouble>("red_double", buffer, 8);
  probe_global<AtomicAdd>("atom_int", buffer);
  probe_slice_spread(buffer);
  probe_shared<SharedAdd>("add");
  probe_shared<SharedIncrement>("increment");
}

}  // namespace probes
