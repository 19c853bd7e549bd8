#include "rules/gpcs.hpp"

namespace gpusim {

std::vector<SmRange> sms_for_clusters(const GpuConfig& gpu, unsigned size) {
  std::vector<SmRange> gpcs;
  for (std::uint32_t sm = 0; sm < gpu.sm.count; ++sm) {
    if (cluster_gpc_of(sm, gpu) == gpcs.size()) {
      gpcs.push_back({.first = sm});
    }
    ++gpcs.back().count;
  }
  if (size > 2 && gpcs.size() > 1) {
    gpcs.back().count -= std::min(gpu.cluster.lone_sms, gpcs.back().count / 2);
  }
  return gpcs;
}

std::uint32_t resident_clusters(const GpuConfig& gpu, unsigned size, std::uint32_t blocks_per_sm) {
  const std::vector<SmRange> gpcs = sms_for_clusters(gpu, size);
  const bool fits_apart = std::ranges::max(gpcs, {}, &SmRange::count).count >= size;
  std::uint32_t clusters = 0;
  for (const SmRange& gpc : gpcs) {
    clusters += gpc.count >= size || !fits_apart ? gpc.count * blocks_per_sm / size : 0;
  }
  return clusters;
}

}  // namespace gpusim
