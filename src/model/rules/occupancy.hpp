#pragma once

#include "config/gpu_config.hpp"
#include "gpusim/kernel_info.hpp"
#include "gpusim/results.hpp"
#include "isa/instruction.hpp"

namespace gpusim {

/// The named barriers that the assembler reserves for a block: every one up to the highest that the
/// code names, or all of them if a register names one.
std::uint32_t count_barriers(const KernelCode& code);

/// How many of a kernel's blocks an SM holds at once, and how its storage is then divided between
/// shared memory and L1. Throws InputError, naming the resource, if not even one block fits.
/// One block always has enough barriers, so a check for that alone can leave them out.
Occupancy find_occupancy(const KernelInfo& kernel, const GpuConfig& gpu,
                         std::uint32_t barriers = 0);

/// What each block of a kernel takes of an SM.
struct BlockNeeds {
  std::uint32_t warps = 1;
  std::uint32_t registers_per_warp = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t barriers = 0;         ///< 0 on a GPU whose barriers set no limit.
  std::uint32_t carve_out = 0;        ///< The shared memory that it has an empty SM set aside.
  std::uint32_t least_carve_out = 0;  ///< The least with room for `most_blocks`.
  std::uint32_t most_blocks = 1;      ///< That fit in an empty SM.
  std::uint32_t most_warps = 1;       ///< That an SM can hold, if some of each block's have exited.
};

/// Throws as find_occupancy() does.
BlockNeeds needs_of_block(const KernelInfo& kernel, const GpuConfig& gpu,
                          std::uint32_t barriers = 0);

/// The named barriers that an SM's blocks share, as in cuda_occupancy.h. 0 if they set no limit.
std::uint32_t barriers_per_sm(const SmConfig& sm);

}  // namespace gpusim
