#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "rules/gpcs.hpp"
#include "sm/cluster_barrier.hpp"
#include "trace/kernel_reader.hpp"

namespace gpusim {

/// Chooses the SMs for one launch's thread block clusters. The blocks of a cluster start together,
/// in one GPC, so a GPC may be left with SMs that are too few for another cluster.
class ClusterPlacer {
 public:
  struct Block {
    std::uint64_t cluster = 0;
    std::uint64_t ordinal = 0;
    std::uint8_t rank = 0;
  };

  /// Throws InputError if no GPC has room for a cluster when each SM has room for `most_blocks`.
  ClusterPlacer(const KernelReader& kernel, const GpuConfig& gpu, std::uint32_t most_blocks);

  /// The recorded blocks of the cluster that is to start next.
  std::span<const Block> next() const;
  /// Places that cluster, given how many of its blocks each SM has room for, and moves on. Null if
  /// no GPC has room.
  const ClusterPlacement* place(std::span<const std::uint32_t> rooms);

 private:
  /// SMs for the blocks of a cluster, and the room that the fullest of them had.
  struct Offer {
    std::vector<std::uint16_t> sms;
    std::uint32_t least_room = 0;
  };

  Offer offer_of(const SmRange& gpc, std::span<const std::uint32_t> rooms,
                 std::size_t blocks) const;

  unsigned size_;
  std::vector<SmRange> gpcs_;
  /// Blocks of a cluster share an SM only if no GPC has one for each.
  bool shares_sms_ = false;
  std::size_t next_gpc_ = 0;
  std::vector<Block> blocks_;  ///< Cluster by cluster.
  std::size_t placed_blocks_ = 0;
  std::deque<ClusterPlacement> placements_;
};

}  // namespace gpusim
