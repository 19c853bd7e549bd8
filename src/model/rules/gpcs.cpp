#include "rules/gpcs.hpp"

#include <algorithm>

#include "base/bits.hpp"

namespace gpusim {
namespace {

constexpr std::uint32_t kSmsInPair = 2;

std::uint32_t count_pairs(const GpuConfig& gpu) {
  return divide_up(gpu.sm.count, kSmsInPair);
}

std::uint32_t count_smaller_gpcs(const GpuConfig& gpu) {
  return count_gpcs(gpu) - count_pairs(gpu) % count_gpcs(gpu);
}

std::uint32_t first_sm_of(std::uint32_t gpc, const GpuConfig& gpu) {
  const std::uint32_t smaller = count_smaller_gpcs(gpu);
  const std::uint32_t pair =
      gpc * (count_pairs(gpu) / count_gpcs(gpu)) + (std::max(gpc, smaller) - smaller);
  return std::min(pair * kSmsInPair, gpu.sm.count);
}

}  // namespace

std::uint32_t count_gpcs(const GpuConfig& gpu) {
  return std::min(gpu.crossbar.gpcs, count_pairs(gpu));
}

SmRange sms_of_gpc(std::uint32_t gpc, const GpuConfig& gpu) {
  const std::uint32_t first = first_sm_of(gpc, gpu);
  return {first, first_sm_of(gpc + 1, gpu) - first};
}

std::uint32_t gpc_of(std::uint32_t sm, const GpuConfig& gpu) {
  const std::uint32_t pair = sm / kSmsInPair;
  const std::uint32_t least = count_pairs(gpu) / count_gpcs(gpu);
  const std::uint32_t smaller = count_smaller_gpcs(gpu);
  return pair < smaller * least ? pair / least : smaller + (pair - smaller * least) / (least + 1);
}

std::uint32_t count_lone_sms(const GpuConfig& gpu) {
  const std::uint32_t most = count_gpcs(gpu) > 1 ? sms_of_gpc(0, gpu).count / 2 : 0;
  return std::min(gpu.cluster.lone_sms, most) / kSmsInPair * kSmsInPair;
}

std::uint32_t port_of(std::uint32_t sm, const GpuConfig& gpu) {
  const std::uint32_t smaller = count_smaller_gpcs(gpu);
  return sm < count_lone_sms(gpu) ? (smaller - sm / kSmsInPair % smaller) % smaller
                                  : gpc_of(sm, gpu);
}

/// A card's GPCs lie in its partitions in no regular order, which differs from card to card. The
/// sum of the GPC's digits gives such an order: A B B A B A A B. Where whole GPCs cannot be shared
/// out evenly, the SMs are.
std::uint32_t partition_of(std::uint32_t sm, const GpuConfig& gpu) {
  const std::uint32_t partitions = gpu.l2.partitions;
  if (partitions == 1 || count_gpcs(gpu) % partitions != 0) {
    return sm * partitions / gpu.sm.count;
  }
  std::uint32_t sum = 0;
  for (std::uint32_t gpc = port_of(sm, gpu); gpc > 0; gpc /= partitions) {
    sum += gpc % partitions;
  }
  return sum % partitions;
}

std::vector<SmRange> sms_for_clusters(const GpuConfig& gpu, unsigned size) {
  const SmRange first = sms_of_gpc(0, gpu);
  const std::uint32_t lone = count_lone_sms(gpu);
  std::vector<SmRange> groups;
  for (std::uint32_t sm = 0; sm < lone && size <= kSmsInPair; sm += kSmsInPair) {
    groups.push_back({sm, kSmsInPair});
  }
  groups.push_back({lone, first.count - lone});
  for (std::uint32_t gpc = 1; gpc < count_gpcs(gpu); ++gpc) {
    groups.push_back(sms_of_gpc(gpc, gpu));
  }
  return groups;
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
