// How the SMs are grouped: into pairs (TPCs), into GPCs, and by the partition of the L2 that they
// send to. SMs are numbered GPC by GPC, in the order in which an idle GPU gives them blocks.
#pragma once

#include <cstdint>
#include <vector>

#include "config/gpu_config.hpp"

namespace gpusim {

struct SmRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// GPCs are made of whole pairs of SMs, so a GPU with few SMs has fewer than crossbar.clusters.
std::uint32_t count_gpcs(const GpuConfig& gpu);
/// The larger GPCs come last, so runs of a power of two of blocks line up with the first GPCs.
SmRange sms_of_gpc(std::uint32_t gpc, const GpuConfig& gpu);
std::uint32_t gpc_of(std::uint32_t sm, const GpuConfig& gpu);
/// The first SMs, which take no cluster larger than their pair, and get blocks before the others.
std::uint32_t count_lone_sms(const GpuConfig& gpu);
/// The GPC whose crossbar port an SM uses. Lone pairs are numbered with the first GPC, but each is
/// the spare pair of a different one.
std::uint32_t port_of(std::uint32_t sm, const GpuConfig& gpu);
std::uint32_t partition_of(std::uint32_t sm, const GpuConfig& gpu);

/// The groups of SMs within which clusters of `size` blocks are placed, in the order of their
/// turns. Each is a GPC, or one of the first GPC's lone pairs.
std::vector<SmRange> sms_for_clusters(const GpuConfig& gpu, unsigned size);

/// How many such clusters run at once, if an SM has room for `blocks_per_sm`.
std::uint32_t resident_clusters(const GpuConfig& gpu, unsigned size, std::uint32_t blocks_per_sm);

}  // namespace gpusim
