// Nsight Compute counts shared memory's wavefronts in two ways. The data stage's hardware counters
// take in passes that depend on the SM's other traffic, which beside wgmma and TMA can be most of
// them. The smsp__sass_ counters have those that the addresses need, which is what gpusim counts.
#pragma once

#include <array>
#include <string_view>

#include "validate/profile.hpp"

namespace gpusim {

/// The two counters whose sum is a metric.
struct WavefrontCounters {
  std::string_view metric;
  std::string_view plain;
  std::string_view matrix;            ///< Of ldmatrix or stmatrix,
  std::uint32_t matrix_architecture;  ///< which earlier GPUs lack.
};

inline constexpr auto kWavefrontCounters = std::to_array<WavefrontCounters>({
    {"shared.load.wavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
     "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldsm.sum", 75},
    {"shared.store.wavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
     "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_stsm.sum", 90},
});

/// Takes out the readings that are keyed by those counters' names. Where a metric has all that the
/// architecture needs, their sum replaces the hardware's count. An unknown architecture is 0.
void sum_wavefront_counters(MeasuredKernel& kernel, std::uint32_t architecture);

}  // namespace gpusim
