#pragma once

#include "config/gpu_config.hpp"
#include "gpusim/kernel_info.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

/// How many of a kernel's blocks an SM holds at once, and how its storage is then divided between
/// shared memory and L1. Throws InputError, naming the resource, if not even one block fits.
Occupancy find_occupancy(const KernelInfo& kernel, const GpuConfig& gpu);

}  // namespace gpusim
