// Which SMs can run the blocks of one thread block cluster.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"

namespace gpusim {

/// The GPC in which an SM takes clusters. GPCs are made of pairs of SMs (TPCs), so that clusters of
/// two blocks can fill the GPU.
inline std::uint32_t cluster_gpc_of(std::uint32_t sm, const GpuConfig& gpu) {
  const std::uint32_t pairs = (gpu.sm.count + 1) / 2;
  return sm / 2 * std::min(gpu.crossbar.gpcs, pairs) / pairs;
}

struct SmRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// For each GPC, its SMs that take clusters of `size` blocks.
std::vector<SmRange> sms_for_clusters(const GpuConfig& gpu, unsigned size);

/// How many such clusters run at once, if an SM has room for `blocks_per_sm`.
std::uint32_t resident_clusters(const GpuConfig& gpu, unsigned size, std::uint32_t blocks_per_sm);

}  // namespace gpusim
