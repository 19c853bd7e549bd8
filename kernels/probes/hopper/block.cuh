// What the Hopper probes share: launching in clusters, shared memory, mbarriers and two timers.
#pragma once

#include <vector>

#include "support/gpu.cuh"
#include "support/report.cuh"

namespace probes {

constexpr unsigned kWarpgroupWarps = 4;
constexpr unsigned kWarpgroupThreads = kWarpgroupWarps * kWarpSize;
constexpr unsigned kTileBytes = 128 * kKiB;  ///< Over half of an SM's, so that a block is alone.

struct Grid {
  unsigned blocks = 1;
  unsigned warps = 1;
  unsigned cluster = 0;  ///< Blocks in a cluster, or 0 for a plain launch.
  unsigned shared_bytes = kTileBytes;
};

/// A kernel that is ready to start on a grid.
template <typename... Parameters>
class Launch {
 public:
  Launch(void (*kernel)(Parameters...), const Grid& grid) : kernel_(kernel) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               grid.shared_bytes));
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {grid.cluster, 1, 1};
    config_.gridDim = grid.blocks;
    config_.blockDim = grid.warps * kWarpSize;
    config_.dynamicSmemBytes = grid.shared_bytes;
    config_.attrs = &cluster_;
    config_.numAttrs = grid.cluster != 0;
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  void operator()(const Parameters&... arguments) const {
    check(cudaLaunchKernelEx(&config_, kernel_, arguments...));
  }

  /// How many clusters the driver says can run at once.
  unsigned resident_clusters() const {
    int clusters = 0;
    check(cudaOccupancyMaxActiveClusters(&clusters, kernel_, &config_));
    return clusters;
  }

 private:
  void (*kernel_)(Parameters...);
  cudaLaunchAttribute cluster_{};
  cudaLaunchConfig_t config_{};
};

inline std::vector<double> as_samples(const DeviceArray<unsigned>& cycles) {
  const std::vector<unsigned> values = cycles.read();
  return {values.begin(), values.end()};
}

/// Known to the compiler to be the same in all lanes, as uniform instructions need.
__device__ inline unsigned warp_id() {
  return __shfl_sync(~0U, threadIdx.x / kWarpSize, 0);
}

/// True in one lane of the warp.
__device__ inline bool elected() {
  unsigned chosen;
  asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}" : "=r"(chosen));
  return chosen;
}

/// Hides where `value` came from, or the assembler would work it out anew inside the timed code.
template <typename Integer>
__device__ Integer pinned(Integer value) {
  return value ^ static_cast<unsigned>(static_cast<std::uint64_t>(clock64()) >> 63);
}

/// The address of the block's dynamic shared memory, aligned for the widest swizzle.
__device__ inline unsigned tiles() {
  extern __shared__ __align__(1024) char tile_memory[];
  return __cvta_generic_to_shared(tile_memory);
}

/// Fills that memory with pairs of bf16 numbers of either sign, from 1/8 to 2, or with zeros.
__device__ inline void fill_tiles(bool zeros = false) {
  for (unsigned offset = threadIdx.x * 4; offset < kTileBytes; offset += blockDim.x * 4) {
    const unsigned noise = (scramble(offset + blockIdx.x + 1) >> 32 & 0x81ff81ff) | 0x3e003e00;
    asm volatile("st.shared.u32 [%0], %1;" : : "r"(tiles() + offset), "r"(zeros ? 0 : noise));
  }
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
  __syncthreads();
}

/// The same place in another block of the cluster.
__device__ inline unsigned in_block(unsigned address, unsigned rank) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

struct Mbarrier {
  static constexpr unsigned kCount = 128;  ///< In a block.

  __device__ static Mbarrier number(unsigned index) {
    __shared__ std::uint64_t words[kCount];
    return {static_cast<unsigned>(__cvta_generic_to_shared(words)) + index * 8};
  }

  /// Every thread of the cluster calls this before it uses any mbarrier.
  __device__ static void set_up(unsigned arrivals = 1) {
    for (unsigned index = threadIdx.x; index < kCount; index += blockDim.x) {
      asm volatile("mbarrier.init.shared.b64 [%0], %1;"
                   :
                   : "r"(number(index).address), "r"(arrivals));
    }
    asm volatile("fence.proxy.async;" : : : "memory");
    sync_cluster();
  }

  __device__ static Mbarrier first() { return {pinned(number(0).address)}; }
  __device__ Mbarrier operator+(unsigned count) const { return {address + count * 8}; }

  __device__ void arrive() const {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(address) : "memory");
  }

  __device__ void arrive_in(unsigned rank) const {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];"
                 :
                 : "r"(in_block(address, rank))
                 : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 :
                 : "r"(address), "r"(bytes)
                 : "memory");
  }

  __device__ bool try_wait(unsigned phase) const {
    unsigned over;
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
        : "=r"(over)
        : "r"(address), "r"(phase % 2)
        : "memory");
    return over;
  }

  /// A phase that never ends fails the kernel, and does not hang the GPU.
  __device__ void wait(unsigned phase) const {
    constexpr unsigned kPatienceCycles = 200'000'000;
    if (__builtin_expect(try_wait(phase), true)) {
      return;
    }
    const unsigned start = now();
    while (!try_wait(phase)) {
      if (now() - start > kPatienceCycles) {
        __trap();
      }
    }
  }

  unsigned address;
};

constexpr unsigned kStepsInRound = 16;
constexpr unsigned kRoundsOfSteps = 16;

/// What a step may work on.
struct Steps {
  Mbarrier barrier = Mbarrier::first();
  unsigned shared = pinned(tiles());
  unsigned warp = pinned(threadIdx.x / kWarpSize);
  unsigned count = 0;    ///< How many came before it.
  unsigned carried = 0;  ///< From one to the next.
};

template <typename Step>
__global__ void repeat_step(Step step, unsigned arrivals, bool one_lane, unsigned* cycles) {
  Mbarrier::set_up(arrivals);
  if (!one_lane || threadIdx.x % kWarpSize == 0) {
    Steps steps;
    unsigned start = 0;
#pragma unroll 1
    for (unsigned round = 0; round <= kRoundsOfSteps; ++round) {
      start = round == 1 ? now() : start;  // The first round fills the instruction cache.
#pragma unroll
      for (unsigned index = 0; index < kStepsInRound; ++index) {
        steps.count = round * kStepsInRound + index;
        step(steps);
      }
    }
    keep(steps.carried);
    atomicMax(cycles, now() - start);
  }
  __syncwarp();
  sync_cluster();
}

enum class Active { OneLane, AllLanes };

/// The cycles of each step in the slowest warp. Each mbarrier counts `arrivals`.
template <typename Step>
double cycles_per_step(const Step& step, const Grid& grid, Active active, unsigned arrivals = 1) {
  const DeviceArray<unsigned> cycles(1);
  Launch(repeat_step<Step>, grid)(step, arrivals, active == Active::OneLane, cycles.data());
  return as_samples(cycles).front() / (kRoundsOfSteps * kStepsInRound);
}

/// Counts the rounds of some work that end inside a window of time, as support/sustain.cuh does.
class Window {
 public:
  static constexpr unsigned kCycles = 200'000;

  __device__ bool is_open() const { return elapsed_ < 2 * kMargin + kCycles; }
  __device__ unsigned rounds() const { return rounds_; }

  __device__ void count_round() {
    elapsed_ = now() - start_;
    rounds_ += elapsed_ - kMargin < kCycles;
  }

 private:
  static constexpr unsigned kMargin = 30'000;

  unsigned start_ = now();
  unsigned elapsed_ = 0;
  unsigned rounds_ = 0;
};

}  // namespace probes
