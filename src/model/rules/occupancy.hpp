#pragma once

#include "config/gpu_config.hpp"
#include "gpusim/kernel_info.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

/// How many of a kernel's blocks an SM holds at once, and how its storage is then divided between
/// shared memory and L1. Throws InputError, naming the resource, if not even one block fits.
Occupancy find_occupancy(const KernelInfo& kernel, const GpuConfig& gpu);

/// What each block of a kernel takes of an SM.
struct BlockNeeds {
  std::uint32_t warps = 1;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t carve_out = 0;        ///< The shared memory that it has an empty SM set aside.
  std::uint32_t least_carve_out = 0;  ///< The least with room for `most_blocks`.
  std::uint32_t most_blocks = 1;      ///< That fit in an empty SM.
};

/// Throws as find_occupancy() does.
BlockNeeds needs_of_block(const KernelInfo& kernel, const GpuConfig& gpu);

}  // namespace gpusim
