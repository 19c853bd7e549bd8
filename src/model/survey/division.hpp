// How a kernel's work could be cut into more blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/gpu_config.hpp"
#include "gpusim/results.hpp"
#include "survey/loops.hpp"

namespace gpusim {

inline bool records_whole_grid(const KernelReader& kernel) {
  return kernel.block_count() == kernel.info().grid.volume();
}

/// Whether blocks can be resized, split and joined: a whole grid with no clusters, pipelines or
/// counted barriers.
bool can_be_reshaped(const KernelReader& kernel);

/// The loops that make up most of a kernel's work.
struct Division {
  std::vector<Loop> loops;
  Loop main;
  /// The most blocks that are worth sharing them between.
  std::uint64_t most_parts = 1;
};

/// Nothing unless other blocks might take over iterations of such loops.
std::optional<Division> find_division(const KernelReader& kernel);

/// The same work in twice the blocks.
struct DoubledGrid {
  /// Those that two blocks share. With none, each block has half the warps instead.
  std::vector<Loop> loops;
};

/// How many of the kernel's blocks the whole GPU holds at once.
std::uint64_t block_slots(const KernelReader& kernel, const GpuConfig& gpu);

/// Whether DRAM or the L2 is so busy that more blocks would only wait for it.
bool saturates_memory(const Metrics& metrics);

/// For a launch that ran with these `metrics`. Nothing if its work cannot be cut, or if that would
/// put no more of the GPU to use.
std::optional<DoubledGrid> double_grid(const KernelReader& kernel, const GpuConfig& gpu,
                                       const Metrics& metrics);

/// "A grid of 8 blocks is too small for 132 SMs, which hold 264 at once."
std::string describe_small_grid(const KernelReader& kernel, const GpuConfig& gpu);

}  // namespace gpusim
