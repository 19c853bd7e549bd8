#include "isa/texture.hpp"

#include <algorithm>
#include <bit>

namespace gpusim {
namespace {

constexpr std::uint64_t kTileRowBytes = 64;
constexpr std::uint64_t kTileRows = 8;
constexpr std::uint64_t kTileBytes = kTileRowBytes * kTileRows;
/// Z order over a whole array would leave gaps unless it is square, so it holds within squares of
/// at most this many tiles a side.
constexpr std::uint64_t kLargestSquare = 16;

/// Puts a zero above each of the low 32 bits.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits &= 0xffff'ffff;
  bits = (bits | bits << 16) & 0x0000'ffff'0000'ffff;
  bits = (bits | bits << 8) & 0x00ff'00ff'00ff'00ff;
  bits = (bits | bits << 4) & 0x0f0f'0f0f'0f0f'0f0f;
  bits = (bits | bits << 2) & 0x3333'3333'3333'3333;
  return (bits | bits << 1) & 0x5555'5555'5555'5555;
}

}  // namespace

Address tiled_offset(std::uint64_t byte_in_row, std::uint64_t row) {
  const std::uint64_t in_sector = row % 2 * 16 + byte_in_row % 16;
  const std::uint64_t sector = byte_in_row / 32 % 2 * 8 + row / 2 % 4 * 2 + byte_in_row / 16 % 2;
  const std::uint64_t tile = spread_bits(row / kTileRows) | spread_bits(byte_in_row / kTileRowBytes)
                                                                << 1;
  return tile * kTileBytes + sector * 32 + in_sector;
}

TextureLevel array_level(const std::array<std::uint64_t, 3>& size, unsigned texel_bytes,
                         std::uint64_t offset) {
  const std::uint64_t across = divide_up(size[0] * texel_bytes, kTileRowBytes);
  if (size[1] == 1) {
    return {.size = size, .offset = offset, .pitch = across * kTileRowBytes};
  }
  const std::uint64_t down = divide_up(size[1], kTileRows);
  const std::uint64_t square = std::bit_floor(std::min({across, down, kLargestSquare}));
  return {.size = size,
          .offset = offset,
          .pitch = round_up(across, square) * kTileRowBytes,
          .rows = round_up(down, square) * kTileRows,
          .square = square};
}

TexelPlace place_of(const Texture& texture, const TextureLevel& level, std::uint64_t byte_in_row,
                    std::uint64_t row, std::uint64_t slice) {
  const std::uint64_t first = level.offset + slice * level.rows * level.pitch;
  const std::uint64_t stored = first + row * level.pitch + byte_in_row;
  if (texture.resource == Texture::Resource::Argument && texture.shape.dimensions == 2) {
    return {stored, tiled_offset(byte_in_row, row)};
  }
  if (level.square == 0) {
    return {stored, stored};
  }
  const std::uint64_t square_rows = level.square * kTileRows;
  const std::uint64_t own_byte = byte_in_row & (level.square * kTileRowBytes - 1);
  const std::uint64_t own_row = row & (square_rows - 1);
  const std::uint64_t square_start =
      (row - own_row) * level.pitch + (byte_in_row - own_byte) * square_rows;
  return {stored, first + square_start + tiled_offset(own_byte, own_row)};
}

}  // namespace gpusim
