// What the GPU says of itself, and of what a kernel may ask of it.
#pragma once

#include <cstdint>

#include "config/gpu_config.hpp"
#include "emulate/grid/geometry.hpp"
#include "gpusim/config.hpp"
#include "runtime/modules.hpp"

namespace gpusim::runtime {

// CUDA's limits.
using ptx::kLargestBlock;
using ptx::kLargestGrid;
using ptx::kMostBlockThreads;

/// From the config, and an H100's where that says nothing.
protocol::DeviceFacts device_facts(const Config& config);

/// For a block, static and dynamic together: without cudaFuncSetAttribute, and with it.
Word usual_shared_limit(const GpuConfig& gpu);
Word opt_in_shared_limit(const GpuConfig& gpu);

Word most_dynamic_shared_bytes(const Function& function, const GpuConfig& gpu);
/// The largest block that the kernel's registers allow.
std::uint32_t most_threads_by_registers(const Function& function, const GpuConfig& gpu);
/// How many such blocks an SM holds at once; 0 if none fits.
std::uint32_t blocks_per_sm(const Function& function, Word threads, Word dynamic_shared_bytes,
                            const GpuConfig& gpu);

}  // namespace gpusim::runtime
