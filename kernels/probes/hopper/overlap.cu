// What wgmma, TMA and ordinary instructions take from each other in one SM.

#include "families.cuh"
#include "hopper/tma.cuh"
#include "hopper/wgmma.cuh"

namespace probes {
namespace {

constexpr unsigned kUnrolled = 32;

/// Each kind of work runs for a window, and returns a warp's share of what was done in it.
struct Idle {
  static constexpr const char* kUnit = nullptr;
  __device__ static float run(const TiledLoad<2>&) { return 0; }
};

template <unsigned kColumns, Source kSource>
struct Multiplying {
  static constexpr const char* kUnit = "columns/cycle";
  __device__ static float run(const TiledLoad<2>&) {
    using Group = Products<kColumns, Input::Bf16, kSource, 8, 1>;
    Operands operands;
    Window window;
    // The warps of a warpgroup must agree on when to stop, so they all run past the window.
#pragma unroll 1
    for (unsigned round = 0; round < Window::kCycles / kColumns * 3 / 8; ++round) {
      Group::run(operands);
      window.count_round();
    }
    finish_products(operands);
    return window.rounds() * (Group::kInGroup * kColumns / kWarpgroupWarps);
  }
};

template <bool kStores>
struct Accessing {
  static constexpr const char* kUnit = "bytes/cycle";
  __device__ static float run(const TiledLoad<2>&) {
    const unsigned address = tiles() + 28 * kKiB + threadIdx.x % kWarpSize * sizeof(uint4);
    uint4 words[4] = {};
    Window window;
    while (window.is_open()) {
#pragma unroll
      for (unsigned index = 0; index < kUnrolled; ++index) {
        auto& [x, y, z, w] = words[index % 4];
        if constexpr (kStores) {
          asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %1, %1, %1};"
                       :
                       : "r"(address), "r"(x));
        } else {
          asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                       : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                       : "r"(address));
        }
      }
      window.count_round();
    }
    return window.rounds() * kUnrolled * kWarpSize * sizeof(uint4);
  }
};

enum class Arithmetic { OneRegister, ThreeRegisters, Maximum, Special };

template <Arithmetic kKind>
__device__ void compute(float& value, float factor, float addend) {
  if constexpr (kKind == Arithmetic::ThreeRegisters) {
    asm volatile("fma.rn.f32 %0, %0, %1, %2;" : "+f"(value) : "f"(factor), "f"(addend));
  } else if constexpr (kKind == Arithmetic::Maximum) {
    asm volatile("max.f32 %0, %0, %1;" : "+f"(value) : "f"(factor));
  } else if constexpr (kKind == Arithmetic::Special) {
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  } else {
    asm volatile("fma.rn.f32 %0, %0, %0, 0f3f000000;" : "+f"(value));
  }
}

/// `kChains` independent chains: with one, the warp issues only every fourth cycle.
template <Arithmetic kKind, unsigned kChains = 8>
struct Computing {
  static constexpr const char* kUnit = "instructions/cycle";
  __device__ static float run(const TiledLoad<2>&) {
    constexpr unsigned kLength = 8 * kUnrolled;
    float values[8];
    for (float& value : values) {
      value = __uint_as_float(now());
    }
    Window window;
    while (window.is_open()) {
#pragma unroll
      for (unsigned index = 0; index < kLength; ++index) {
        compute<kKind>(values[index % kChains], values[(index + 2) % 8], values[(index + 3) % 8]);
      }
      window.count_round();
    }
    for (const float value : values) {
      keep(__float_as_uint(value));
    }
    return window.rounds() * kLength;
  }
};

struct Copying {
  static constexpr const char* kUnit = "bytes/cycle";
  __device__ static float run(const TiledLoad<2>& copy) {
    constexpr unsigned kDepth = 4;
    unsigned rounds = 0;
    if (const unsigned warp = warp_id(); elected()) {
      rounds = stream_loads(copy, {warp * kDepth, kDepth}, kDepth, warp * kDepth);
    }
    return __reduce_add_sync(~0U, rounds) * static_cast<float>(copy.bytes);
  }
};

/// The first warpgroup does the second kind of work, and the other two the first.
template <typename First, typename Second>
__global__ void __launch_bounds__(3 * kWarpgroupThreads, 1)
    run_together(const __grid_constant__ TiledLoad<2> copy, float* done) {
  fill_tiles();
  Mbarrier::set_up();
  const bool is_second = warp_id() < kWarpgroupWarps;
  const float share = is_second ? Second::run(copy) : First::run(copy);
  if (threadIdx.x % kWarpSize == 0) {
    atomicAdd(done + is_second, share);
  }
}

template <typename First, typename Second>
void probe_pair(const char* first, const char* second, const TiledLoad<2>& copy) {
  const DeviceArray<float> done(2);
  Launch(run_together<First, Second>, {1, 3 * kWarpgroupWarps})(copy, done.data());
  const std::vector<float> amounts = done.read();
  if (First::kUnit != nullptr) {
    report("overlap.rate", {{"of", first}, {"beside", second}}, amounts[0] / Window::kCycles,
           First::kUnit);
  }
  report("overlap.rate", {{"of", second}, {"beside", first}}, amounts[1] / Window::kCycles,
         Second::kUnit);
}

template <typename First>
void probe_beside(const char* first, const TiledLoad<2>& copy) {
  probe_pair<First, Accessing<false>>(first, "lds", copy);
  probe_pair<First, Accessing<true>>(first, "sts", copy);
  probe_pair<First, Copying>(first, "tma", copy);
}

template <typename First>
void probe_arithmetic_beside(const char* first, const TiledLoad<2>& copy) {
  probe_pair<First, Computing<Arithmetic::OneRegister>>(first, "ffma", copy);
  probe_pair<First, Computing<Arithmetic::OneRegister, 1>>(first, "ffma_one_chain", copy);
  probe_pair<First, Computing<Arithmetic::OneRegister, 2>>(first, "ffma_two_chains", copy);
  probe_pair<First, Computing<Arithmetic::ThreeRegisters>>(first, "ffma_three_registers", copy);
  probe_pair<First, Computing<Arithmetic::Maximum>>(first, "fmnmx", copy);
  probe_pair<First, Computing<Arithmetic::Special>>(first, "mufu", copy);
}

}  // namespace

void probe_overlap() {
  const Buffer buffer(kMiB);
  const TiledLoad<2> copy(buffer, packed_tiling(16 * kKiB));
  probe_beside<Idle>("nothing", copy);
  probe_pair<Accessing<false>, Copying>("lds", "tma", copy);
  probe_beside<Multiplying<64, Source::Shared>>("n64_shared", copy);
  probe_beside<Multiplying<128, Source::Shared>>("n128_shared", copy);
  probe_beside<Multiplying<256, Source::Shared>>("n256_shared", copy);
  probe_arithmetic_beside<Idle>("nothing", copy);
  probe_arithmetic_beside<Multiplying<128, Source::Shared>>("n128_shared", copy);
}

}  // namespace probes
