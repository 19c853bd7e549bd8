#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bits.hpp"
#include "gpusim/kernel_info.hpp"
#include "isa/lanes.hpp"

namespace gpusim::ptx {

// CUDA's limits.
constexpr std::uint64_t kMostBlockThreads = 1024;
constexpr Dim3 kLargestBlock{1024, 1024, 64};
constexpr Dim3 kLargestGrid{2147483647, 65535, 65535};

struct Geometry {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_bytes = 0;
  std::optional<Dim3> cluster;  ///< If the launch or the kernel names one. It divides the grid.

  Dim3 cluster_size() const { return cluster.value_or(Dim3{}); }
  unsigned cluster_blocks() const { return static_cast<unsigned>(cluster_size().volume()); }
  /// The grid's size in clusters.
  Dim3 clusters() const {
    const Dim3 size = cluster_size();
    return {grid.x / size.x, grid.y / size.y, grid.z / size.z};
  }
  /// The number in the grid of the block with that rank in the cluster of that number.
  std::uint64_t block_in(std::uint64_t number, unsigned rank) const {
    const Dim3 size = cluster_size();
    const Dim3 outer = coordinates_in(clusters(), number);
    const Dim3 inner = coordinates_in(size, rank);
    return index_in(
        grid, {outer.x * size.x + inner.x, outer.y * size.y + inner.y, outer.z * size.z + inner.z});
  }

  unsigned warps() const {
    return static_cast<unsigned>(divide_up<std::uint64_t>(block.volume(), kWarpSize));
  }
};

/// Such as "(2, 1, 1)".
std::string text_of(const Dim3& size);

/// Says what is wrong with the launch's clusters, if anything is. It continues "the launch".
std::optional<std::string> cluster_fault(const Geometry& geometry,
                                         const std::optional<Dim3>& required, unsigned most_blocks);

}  // namespace gpusim::ptx
