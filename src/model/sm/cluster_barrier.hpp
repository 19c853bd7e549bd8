#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "isa/checks.hpp"

namespace gpusim {

/// Where the blocks of one cluster run. It lasts as long as any of them.
struct ClusterPlacement {
  static constexpr std::uint16_t kNoSm = 0xffff;  ///< For a block with no instruction.

  std::uint64_t number = 0;  ///< Among the clusters of its launch.
  unsigned size = 1;
  std::array<std::uint16_t, kMaxClusterBlocks> sms{};  ///< By rank.
};

/// What one block knows of its cluster's barrier: how often all the warps of each block have
/// arrived. No phase waits for a warp that has exited.
class ClusterBarrier {
 public:
  static constexpr std::uint32_t kExited = std::numeric_limits<std::uint32_t>::max();

  /// `cluster` is null for a block that is alone.
  explicit ClusterBarrier(const ClusterPlacement* cluster = nullptr) {
    for (unsigned rank = 0; rank < phases_.size(); ++rank) {
      const bool runs = cluster == nullptr
                            ? rank == 0
                            : rank < cluster->size && cluster->sms[rank] != ClusterPlacement::kNoSm;
      phases_[rank] = runs ? 0 : kExited;
    }
  }

  std::uint32_t phases_of(unsigned rank) const { return phases_[rank]; }
  void hear(unsigned rank, std::uint32_t phases) { phases_[rank] = phases; }
  std::uint32_t ended_phases() const { return std::ranges::min(phases_); }

 private:
  std::array<std::uint32_t, kMaxClusterBlocks> phases_{};
};

}  // namespace gpusim
