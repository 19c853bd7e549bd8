#include "runtime/device_facts.hpp"

#include <algorithm>
#include <climits>
#include <initializer_list>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/lanes.hpp"
#include "rules/occupancy.hpp"

namespace gpusim::runtime {
namespace {

constexpr Word kH100MemoryBytes = 85'017'493'504;
constexpr Word kH200MemoryBytes = 150'109'880'320;

/// The values of consecutive attributes, from the one that cudaDeviceAttr numbers `first`.
struct AttributeRun {
  int first = 0;
  std::vector<Word> values;
};

std::vector<AttributeRun> fixed_attributes() {
  return {
      {1, {kMostBlockThreads, kLargestBlock.x, kLargestBlock.y, kLargestBlock.z}},
      {5, {kLargestGrid.x, kLargestGrid.y, kLargestGrid.z}},
      {9, {65536, kWarpSize, INT_MAX}},           // Constant memory, warp size, pitch.
      {14, {512, 1}},                             // Texture alignment; copies overlap kernels.
      {19, {1}},                                  // Can map host memory.
      {21, {131072, 131072, 65536}},              // Textures: 1D and 2D,
      {24, {16384, 16384, 16384}},                // 3D,
      {27, {32768, 32768, 2048}},                 // 2D layered,
      {42, {32768, 2048}},                        // 1D layered,
      {45, {32768, 32768}},                       // gathered,
      {47, {8192, 8192, 32768}},                  // the other 3D shape,
      {52, {32768, 32768, 2046}},                 // cubemaps,
      {69, {268435456, 131072, 65000, 2097120}},  // linear and pitched,
      {73, {32768, 32768}},                       // 2D mipmapped,
      {77, {32768}},                              // and 1D mipmapped.
      {30, {512}},                                // Surface alignment.
      {32, {1}},                                  // ECC.
      {41, {1}},                                  // Unified addressing.
      {51, {32}},                                 // Texture pitch alignment.
      {55, {32768, 131072, 65536}},               // Surfaces: 1D and 2D,
      {58, {16384, 16384, 16384}},                // 3D,
      {61, {32768, 2048, 32768, 32768, 2048}},    // layered,
      {66, {32768, 32768, 2046}},                 // and cubemaps.
      {83, {1}},                                  // Managed memory.
      {89, {1, 1}},                               // Concurrent managed access; preemption.
      {95, {1}},                                  // Cooperative launches.
      {99, {1}},                                  // cudaHostRegister.
      {109, {134217728}},                         // The largest access policy window.
      {113, {1}},                                 // Read-only registered memory.
      {102, {1}},                                 // Virtual memory management.
      {115, {1}},                                 // Memory pools.
  };
}

std::vector<AttributeRun> configured_attributes(const GpuConfig& gpu) {
  constexpr Word kKilo = 1000;
  // The driver's bus width counts bits, which move on both edges of the clock.
  const Word bus_bits = Word{gpu.dram.channels} * gpu.dram.bus_bandwidth * CHAR_BIT / 2;
  const auto double_ratio = static_cast<Word>(gpu.units.fp64.interval / gpu.units.fp32.interval);
  return {
      {8, {usual_shared_limit(gpu)}},
      {12, {gpu.registers.count, gpu.sm.clock / kKilo}},
      {16, {gpu.sm.count}},
      {31, {gpu.launch.concurrent_kernels > 1}},
      {36, {gpu.dram.clock / kKilo, bus_bits, gpu.l2.enabled ? gpu.l2.size : 0}},
      {39, {gpu.sm.max_warps * kWarpSize, gpu.copy.engines}},
      {75, {gpu.sm.architecture / 10, gpu.sm.architecture % 10}},
      {78, {gpu.launch.priorities > 1, gpu.l1.enabled, gpu.l1.enabled}},
      {81, {gpu.shared.size, gpu.registers.count}},
      {87, {double_ratio}},
      {97, {opt_in_shared_limit(gpu)}},
      {106, {gpu.sm.max_blocks}},
      {108, {gpu.l2.size / 8 * 5}},  // The part of the L2 that may persist.
      {111, {gpu.shared.reserved}},
      {120, {gpu.sm.architecture >= 90}},  // Clusters,
      {127, {gpu.sm.architecture >= 90}},  // and tensor maps.
  };
}

}  // namespace

protocol::DeviceFacts device_facts(const Config& config) {
  protocol::DeviceFacts facts{.memory_bytes =
                                  config.preset() == "h200" ? kH200MemoryBytes : kH100MemoryBytes};
  (to_upper(config.name()) + " (gpusim)").copy(facts.name, sizeof facts.name - 1);
  for (const auto& runs : {fixed_attributes(), configured_attributes(config.gpu())}) {
    for (const AttributeRun& run : runs) {
      std::ranges::transform(run.values, facts.attributes + run.first, [](Word value) {
        return static_cast<std::int32_t>(std::min<Word>(value, INT_MAX));
      });
    }
  }
  return facts;
}

Word opt_in_shared_limit(const GpuConfig& gpu) {
  const Word size = gpu.shared.carve_out != 0 ? gpu.shared.carve_out : gpu.shared.size;
  return size - std::min(size, gpu.shared.reserved);
}

Word usual_shared_limit(const GpuConfig& gpu) {
  constexpr Word kWithoutOptIn = Word{48} << 10;
  return std::min(kWithoutOptIn, opt_in_shared_limit(gpu));
}

Word most_dynamic_shared_bytes(const Function& function, const GpuConfig& gpu) {
  if (function.most_dynamic_shared_bytes) {
    return *function.most_dynamic_shared_bytes;
  }
  const Word limit = usual_shared_limit(gpu);
  return limit - std::min<Word>(limit, function.traits().static_shared_bytes);
}

std::uint32_t most_threads_by_registers(const Function& function, const GpuConfig& gpu) {
  std::uint32_t threads = kMostBlockThreads;
  while (threads > 0 && blocks_per_sm(function, threads, 0, gpu) == 0) {
    threads -= kWarpSize;
  }
  return threads;
}

std::uint32_t blocks_per_sm(const Function& function, Word threads, Word dynamic_shared_bytes,
                            const GpuConfig& gpu) {
  if (threads > kMostBlockThreads ||
      dynamic_shared_bytes > most_dynamic_shared_bytes(function, gpu)) {
    return 0;
  }
  const ptx::KernelTraits& traits = function.traits();
  const KernelInfo kernel{.block = {static_cast<std::uint32_t>(threads)},
                          .registers_per_thread = traits.registers,
                          .shared_bytes = static_cast<std::uint32_t>(traits.static_shared_bytes +
                                                                     dynamic_shared_bytes)};
  try {
    return needs_of_block(kernel, gpu).most_blocks;
  } catch (const InputError&) {
    return 0;
  }
}

}  // namespace gpusim::runtime
