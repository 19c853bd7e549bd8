// A texture or surface object: the format of its texels, where they lie, and how they are sampled.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/alu/types.hpp"
#include "isa/lanes.hpp"

namespace gpusim {

/// Four channels of 32 bits. Those that a format lacks are zero.
using Texel = std::array<std::uint32_t, 4>;

struct TextureShape {
  unsigned dimensions = 1;  ///< The coordinates, without the layer. A cubemap has three.
  bool layered = false;
  bool cubemap = false;

  bool operator==(const TextureShape&) const = default;
};

/// One mipmap level. Its texels are stored row after row, though a trace may see them in tiles.
struct TextureLevel {
  /// Width, height and depth in texels, each at least 1. The depth also counts layers and faces.
  std::array<std::uint64_t, 3> size{1, 1, 1};
  std::uint64_t offset = 0;  ///< Of its first texel, in bytes.
  std::uint64_t pitch = 0;   ///< Bytes from one row to the next.
  std::uint64_t rows = 1;    ///< From one slice to the next.
  /// In an array, the side of the squares of tiles that a trace sees. 0 if it is not tiled.
  std::uint64_t square = 0;

  std::uint64_t bytes() const { return pitch * rows * size[2]; }
};

/// A level of a CUDA array, padded to whole tiles if it has several rows.
TextureLevel array_level(const std::array<std::uint64_t, 3>& size, unsigned texel_bytes,
                         std::uint64_t offset);

struct Texture {
  enum class Edge : std::uint8_t { Clamp, Border, Wrap, Mirror };
  enum class Resource : std::uint8_t {
    Argument,  ///< Of a single launch. One dimension serves tex1D and tex1Dfetch; two are tiled.
    Linear,
    Pitched,
    Array,
  };
  enum class Use : std::uint8_t { Texture, Surface, Destroyed };

  /// Levels of detail are in 256ths, as in the hardware.
  struct Mipmapping {
    bool linear = false;
    int bias = 0;
    int least = 0;
    int most = 0;
  };

  Address start = 0;  ///< As kernels see it.
  alu::Type type;     ///< Of a channel.
  unsigned channels = 1;
  Resource resource = Resource::Argument;
  Use use = Use::Texture;
  TextureShape shape;
  std::vector<TextureLevel> levels;

  std::array<Edge, 3> edges{};
  Texel border{};  ///< In the format of the texels.
  bool linear = false;
  bool normalized = false;
  bool srgb = false;
  bool seamless = false;  ///< A cubemap is filtered across the edges of its faces.
  Mipmapping mipmapping;
  /// Whether 8- and 16-bit integers are scaled to 1. Machine code does not say what it expects.
  std::optional<bool> gives_floats;

  unsigned texel_bytes() const { return channels * type.bytes(); }
};

/// Where some bytes of a texture are, counted from its start.
struct TexelPlace {
  std::uint64_t stored = 0;
  std::uint64_t traced = 0;
};

TexelPlace place_of(const Texture& texture, const TextureLevel& level, std::uint64_t byte_in_row,
                    std::uint64_t row, std::uint64_t slice);

/// Where a texel lies in a two-dimensional array: tiles of 64 bytes by 8 rows, in Z order, each
/// made of sectors of 16 bytes by 2 rows.
Address tiled_offset(std::uint64_t byte_in_row, std::uint64_t row);

}  // namespace gpusim
