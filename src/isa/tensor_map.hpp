// A tensor map, which tells the tensor memory accelerator (TMA) how a tensor lies in global memory
// and how large a tile each copy moves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "isa/lanes.hpp"

namespace gpusim {

constexpr unsigned kMaxTensorRank = 5;
/// An im2col tensor's dimensions are its channels, up to three spatial ones, and its images.
constexpr unsigned kMaxSpatialRank = 3;

using TensorCoordinates = std::array<std::int32_t, kMaxTensorRank>;
using FilterOffsets = std::array<std::uint16_t, kMaxSpatialRank>;

/// Dimension 0 is the contiguous one. Entries past the rank mean nothing.
struct TensorMap {
  enum class Mode : std::uint8_t { Tiled, Im2col };

  Mode mode = Mode::Tiled;
  Address address = 0;
  std::uint8_t rank = 1;
  std::uint8_t element_bytes = 1;
  std::array<std::uint64_t, kMaxTensorRank> sizes{1, 1, 1, 1, 1};  ///< In elements.
  std::array<std::uint64_t, kMaxTensorRank> strides{};  ///< In bytes; the first is not used.
  /// A tile's extent in elements. For im2col: the channels of a pixel, and the pixels of a tile.
  std::array<std::uint32_t, kMaxTensorRank> box{1, 1, 1, 1, 1};
  /// A copy takes every nth element of each dimension but the first.
  std::array<std::uint8_t, kMaxTensorRank> element_strides{1, 1, 1, 1, 1};
  /// For im2col: how far the filter's positions start after the image does, and end after it does.
  std::array<std::int32_t, kMaxSpatialRank> lower_corner{};
  std::array<std::int32_t, kMaxSpatialRank> upper_corner{};
  std::uint8_t swizzle_bytes = 0;        ///< 0, 32, 64 or 128.
  std::uint16_t l2_promotion_bytes = 0;  ///< What an L2 miss fetches: 0, 64, 128 or 256.

  std::uint32_t row_bytes() const { return box[0] * element_bytes; }
  std::uint64_t row_count() const;
  /// What a copy moves, with the elements that are out of bounds.
  std::uint64_t tile_bytes() const { return row_count() * row_bytes(); }

  bool operator==(const TensorMap&) const = default;
};

/// Says what is wrong with the map, if anything is.
std::optional<std::string> tensor_map_fault(const TensorMap& map);

/// Where the TMA and wgmma put the byte whose unswizzled shared address is `offset`.
constexpr std::uint32_t swizzled(std::uint32_t offset, unsigned swizzle_bytes) {
  const unsigned chunk_bits = swizzle_bytes == 0 ? 0 : swizzle_bytes / 16 - 1;
  return offset ^ ((offset >> 7 & chunk_bits) << 4);
}

/// The part of one row of a tile that lies inside the tensor. A load fills the rest of the row.
struct TileRow {
  Address address = 0;
  std::uint32_t skipped = 0;  ///< Bytes of the row before that part.
  std::uint32_t bytes = 0;
};

/// Goes through the rows of one tile, in the order in which they lie in shared memory.
class TileWalk {
 public:
  TileWalk() = default;
  /// The map must outlive the walk.
  TileWalk(const TensorMap& map, const TensorCoordinates& start, const FilterOffsets& offsets = {});

  bool done() const { return rows_left_ == 0; }
  TileRow row() const;
  void advance();

 private:
  const TensorMap* map_ = nullptr;
  std::uint64_t rows_left_ = 0;
  std::array<std::int64_t, kMaxTensorRank> place_{};
  // The range that each coordinate wraps around in, and what is added to it to find an element.
  std::array<std::int64_t, kMaxTensorRank> first_{};
  std::array<std::int64_t, kMaxTensorRank> end_{};
  std::array<std::int64_t, kMaxTensorRank> offsets_{};
};

}  // namespace gpusim
