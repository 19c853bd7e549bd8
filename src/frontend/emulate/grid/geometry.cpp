#include "emulate/grid/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpusim::ptx {

std::string text_of(const Dim3& size) {
  return fmt::format("({}, {}, {})", size.x, size.y, size.z);
}

std::optional<std::string> cluster_fault(const Geometry& geometry,
                                         const std::optional<Dim3>& required,
                                         unsigned most_blocks) {
  const Dim3 size = geometry.cluster_size();
  const Dim3& grid = geometry.grid;
  const std::string start = "asks for clusters of " + text_of(size);
  if (required && *required != size) {
    return fmt::format("{}, and the kernel is compiled for {}", start, text_of(*required));
  }
  if (std::max({size.x, size.y, size.z}) > most_blocks || size.volume() - 1 >= most_blocks) {
    return fmt::format("{}, and one has from 1 to {} blocks", start, most_blocks);
  }
  if (grid.x % size.x != 0 || grid.y % size.y != 0 || grid.z % size.z != 0) {
    return fmt::format("{}, which do not divide its grid of {}", start, text_of(grid));
  }
  return std::nullopt;
}

}  // namespace gpusim::ptx
