#pragma once

#include "gpusim/results.hpp"
#include "render/layout.hpp"

// The tables of a kernel's screen. Each leaves out the rows that would be all zeros.
namespace gpusim {

/// The requests to each memory space, with their coalescing or bank conflicts.
Table access_table(const Metrics& metrics);
/// The bytes through L1, L2 and DRAM, and the hit rates.
Table level_table(const Metrics& metrics);
/// The instructions that cost the warps most time.
Table instruction_table(const KernelResult& result, std::size_t rows);
/// The allocations with the most traffic.
Table allocation_table(const KernelResult& result, std::size_t rows);

}  // namespace gpusim
