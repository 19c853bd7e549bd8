// Which texels a fetch reads, and what it returns.
#pragma once

#include <optional>
#include <span>

#include "isa/texture_fetch.hpp"

namespace gpusim {

/// How coordinates apply along one axis of one level.
struct TextureAxis {
  /// Between a texel and the next.
  struct Position {
    std::int64_t index = 0;
    unsigned fraction = 0;  ///< In 256ths.
  };

  std::uint64_t size = 1;
  Texture::Edge edge = Texture::Edge::Clamp;
  bool normalized = false;
  bool linear = false;
  /// The level's longest side, which sets the precision of normalised coordinates.
  std::uint64_t longest = size;

  Position position_of(double coordinate) const;
  /// The texel that stands for an index, which may lie outside. Nothing for the border.
  std::optional<std::uint64_t> texel_at(std::int64_t index) const;
};

struct Sample {
  Texel channels{};
  /// Of the first texel read, as a trace has one address for a fetch. It counts from the texture's
  /// start. Nothing for the border.
  std::optional<Address> traced_offset;
  /// The stored offset of a texel that lies past the end of the memory, and was read as zero.
  std::optional<std::uint64_t> overrun;
};

/// One lane of a fetch that suits the texture's shape. `memory` begins at the texture's start.
Sample sample(const Texture& texture, std::span<const std::uint8_t> memory,
              const TextureFetch& fetch, unsigned lane);

}  // namespace gpusim
