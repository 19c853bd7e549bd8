#include "isa/tensor_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "isa/checks.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kMaxSize = std::uint64_t{1} << 32;
constexpr std::uint32_t kMaxBox = 256;
constexpr std::uint32_t kMaxPixels = 1024;
constexpr unsigned kMaxElementStride = 8;
constexpr unsigned kMaxElementBytes = 32;
constexpr unsigned kLeastIm2colRank = 3;

bool is_zero_or_power_in(unsigned value, unsigned least, unsigned most) {
  return value == 0 || (std::has_single_bit(value) && value >= least && value <= most);
}

std::optional<std::string> dimension_fault(const TensorMap& map, unsigned dimension) {
  const bool is_im2col = map.mode == TensorMap::Mode::Im2col;
  const std::uint32_t most = is_im2col && dimension == 1 ? kMaxPixels : kMaxBox;
  if (map.sizes[dimension] == 0 || map.sizes[dimension] > kMaxSize) {
    return fmt::format("a tensor's dimension has from 1 to 2^32 elements, not {}",
                       map.sizes[dimension]);
  }
  if (map.box[dimension] == 0 || map.box[dimension] > most) {
    return fmt::format("a box has from 1 to {} elements in a dimension, not {}", most,
                       map.box[dimension]);
  }
  if (map.element_strides[dimension] == 0 || map.element_strides[dimension] > kMaxElementStride) {
    return fmt::format("an element stride is from 1 to {}, not {}", kMaxElementStride,
                       map.element_strides[dimension]);
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t TensorMap::row_count() const {
  if (mode == Mode::Im2col) {
    return box[1];
  }
  std::uint64_t rows = 1;
  for (unsigned dimension = 1; dimension < rank; ++dimension) {
    rows *= divide_up<std::uint32_t>(box[dimension], element_strides[dimension]);
  }
  return rows;
}

std::optional<std::string> tensor_map_fault(const TensorMap& map) {
  if (map.mode > TensorMap::Mode::Im2col) {
    return "a tensor map's mode is unknown";
  }
  const unsigned least_rank = map.mode == TensorMap::Mode::Im2col ? kLeastIm2colRank : 1;
  if (map.rank < least_rank || map.rank > kMaxTensorRank) {
    return fmt::format("such a tensor has from {} to {} dimensions, not {}", least_rank,
                       kMaxTensorRank, map.rank);
  }
  if (!std::has_single_bit(map.element_bytes) || map.element_bytes > kMaxElementBytes) {
    return fmt::format("a tensor's element has 1, 2, 4, 8, 16 or 32 bytes, not {}",
                       map.element_bytes);
  }
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    if (auto fault = dimension_fault(map, dimension)) {
      return fault;
    }
  }
  if (!is_zero_or_power_in(map.swizzle_bytes, 32, 128)) {
    return fmt::format("a swizzle spans 32, 64 or 128 bytes, not {}", map.swizzle_bytes);
  }
  if (!is_zero_or_power_in(map.l2_promotion_bytes, 64, 256)) {
    return fmt::format("an L2 promotion is 64, 128 or 256 bytes, not {}", map.l2_promotion_bytes);
  }
  if (map.tile_bytes() > kMaxBulkBytes) {
    return fmt::format("a tile has at most {} bytes, not {}", kMaxBulkBytes, map.tile_bytes());
  }
  return std::nullopt;
}

TileWalk::TileWalk(const TensorMap& map, const TensorCoordinates& start,
                   const FilterOffsets& offsets)
    : map_(&map), rows_left_(map.row_count()) {
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    place_[dimension] = start[dimension];
    first_[dimension] = start[dimension];
    end_[dimension] = first_[dimension] + map.box[dimension];
  }
  if (map.mode == TensorMap::Mode::Im2col) {
    // The filter moves over the whole of each image, wherever the tile starts in the first.
    for (unsigned spatial = 0; spatial + 2 < map.rank; ++spatial) {
      first_[spatial + 1] = map.lower_corner[spatial];
      end_[spatial + 1] =
          static_cast<std::int64_t>(map.sizes[spatial + 1]) + map.upper_corner[spatial];
      offsets_[spatial + 1] = offsets[spatial];
    }
    end_[map.rank - 1] = std::numeric_limits<std::int64_t>::max();
  }
}

TileRow TileWalk::row() const {
  const TensorMap& map = *map_;
  const std::int64_t first = std::max<std::int64_t>(place_[0], 0);
  const std::int64_t end = std::min(end_[0], static_cast<std::int64_t>(map.sizes[0]));
  if (first >= end) {
    return {};
  }
  Address address = map.address + static_cast<Address>(first) * map.element_bytes;
  for (unsigned dimension = 1; dimension < map.rank; ++dimension) {
    const auto index = static_cast<std::uint64_t>(place_[dimension] + offsets_[dimension]);
    if (index >= map.sizes[dimension]) {
      return {};
    }
    address += index * map.strides[dimension];
  }
  return {address, static_cast<std::uint32_t>((first - place_[0]) * map.element_bytes),
          static_cast<std::uint32_t>((end - first) * map.element_bytes)};
}

void TileWalk::advance() {
  --rows_left_;
  for (unsigned dimension = 1; dimension < map_->rank; ++dimension) {
    place_[dimension] += map_->element_strides[dimension];
    if (place_[dimension] < end_[dimension]) {
      return;
    }
    place_[dimension] = first_[dimension];
  }
}

}  // namespace gpusim
