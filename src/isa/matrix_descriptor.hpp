// How a wgmma finds an operand in shared memory.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "isa/tensor_map.hpp"

namespace gpusim {

/// A core matrix is 8 rows of 16 bytes.
constexpr unsigned kCoreMatrixRows = 8;
constexpr unsigned kCoreMatrixRowBytes = 16;

/// The fields of PTX's 64-bit matrix descriptor, in bytes.
struct MatrixDescriptor {
  std::uint32_t start = 0;
  std::uint32_t leading_offset = 0;
  std::uint32_t stride_offset = 0;
  std::uint8_t swizzle_bytes = 0;

  /// Each of the three distances is 14 bits, in units of 16 bytes.
  static constexpr std::uint32_t kReach = 1U << 18;

  constexpr std::uint64_t encoded() const {
    const auto field = [](std::uint32_t bytes) { return std::uint64_t{bytes % kReach / 16}; };
    const std::uint64_t mode = swizzle_bytes == 0 ? 0 : 8 - std::countr_zero(swizzle_bytes);
    return field(start) | field(leading_offset) << 16 | field(stride_offset) << 32 | mode << 62;
  }

  static constexpr MatrixDescriptor decode(std::uint64_t bits) {
    constexpr std::array<std::uint8_t, 4> kSwizzles{0, 128, 64, 32};
    const auto field = [bits](unsigned shift) {
      return static_cast<std::uint32_t>((bits >> shift) * 16 % kReach);
    };
    return {field(0), field(16), field(32), kSwizzles[bits >> 62]};
  }

  /// The unswizzled place of byte `along_k` of a K-major operand's row.
  constexpr std::uint32_t k_major_offset(unsigned row, unsigned along_k) const {
    const unsigned width = atom_row_bytes();
    return start + row / kCoreMatrixRows * stride_offset + row % kCoreMatrixRows * width +
           along_k / width * leading_offset + along_k % width;
  }

  /// Likewise for byte `along_mn` of row `k` of an MN-major operand. A swizzle exchanges the roles
  /// of the two offsets.
  constexpr std::uint32_t mn_major_offset(unsigned along_mn, unsigned k) const {
    const unsigned width = atom_row_bytes();
    const std::uint32_t mn_step = swizzle_bytes == 0 ? stride_offset : leading_offset;
    const std::uint32_t k_step = swizzle_bytes == 0 ? leading_offset : stride_offset;
    return start + along_mn / width * mn_step + along_mn % width + k / kCoreMatrixRows * k_step +
           k % kCoreMatrixRows * width;
  }

  /// The pattern repeats in atoms of 8 rows of this many bytes.
  constexpr unsigned atom_row_bytes() const {
    return swizzle_bytes == 0 ? kCoreMatrixRowBytes : swizzle_bytes;
  }

  bool operator==(const MatrixDescriptor&) const = default;
};

/// For a K-major tile whose rows are as long as the swizzle, as the TMA leaves it; with no swizzle,
/// for core matrices that follow each other along K.
constexpr MatrixDescriptor k_major_descriptor(std::uint32_t start, std::uint8_t swizzle_bytes) {
  constexpr std::uint32_t kCoreMatrixBytes = kCoreMatrixRows * kCoreMatrixRowBytes;
  if (swizzle_bytes == 0) {
    return {start, kCoreMatrixBytes, 2 * kCoreMatrixBytes, 0};
  }
  return {start, kCoreMatrixRowBytes, kCoreMatrixRows * swizzle_bytes, swizzle_bytes};
}

}  // namespace gpusim
