#include "isa/tensor_descriptor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpusim {
namespace {

using DescriptorWords = std::array<std::uint32_t, kTensorDescriptorBytes / 4>;

struct DescriptorField {
  unsigned word = 0;
  unsigned shift = 0;
  unsigned bits = 32;

  std::uint32_t of(const DescriptorWords& words) const {
    return static_cast<std::uint32_t>(words[word] >> shift & low_bits(bits));
  }
  std::int32_t signed_of(const DescriptorWords& words) const {
    return static_cast<std::int32_t>(of(words) << (32 - bits)) >> (32 - bits);
  }
  void set(DescriptorWords& words, std::uint64_t value) const {
    words[word] |= static_cast<std::uint32_t>((value & low_bits(bits)) << shift);
  }
  /// The field that is so many places on in an array of them.
  constexpr DescriptorField operator[](unsigned place) const {
    return {word + (shift + place * bits) / 32, (shift + place * bits) % 32, bits};
  }
};

// Counts are stored less one, strides in units of 16 bytes, and powers of two by their exponent.
constexpr DescriptorField kAddressField{0};
constexpr DescriptorField kIm2colField{2, 0, 1};  // cuDNN and cuBLAS also set the next bit.
constexpr DescriptorField kRankField{2, 4, 3};
constexpr DescriptorField kElementField{2, 7, 4};
constexpr DescriptorField kInterleaveField{2, 11, 2};
constexpr DescriptorField kSwizzleField{2, 13, 2};
constexpr DescriptorField kNanField{2, 15, 1};
constexpr DescriptorField kTf32Field{2, 16, 1};
constexpr DescriptorField kPromotionField{2, 17, 2};
constexpr DescriptorField kLowStrideField{3};
constexpr DescriptorField kHighStrideField{7, 0, 4};
constexpr DescriptorField kSizeField{8};
constexpr DescriptorField kElementStrideField{13, 0, 3};
constexpr DescriptorField kBoxField{13, 24, 8};
constexpr DescriptorField kPixelsField{15, 0, 10};
// The driver derives these. Neither decides what a copy moves.
constexpr DescriptorField kTileBytesField{16};
constexpr DescriptorField kSwizzlePeriodField{18};

constexpr unsigned kStrideUnit = 16;
constexpr unsigned kInterleaveUnit = 8;
constexpr unsigned kSwizzleUnit = 16;
constexpr unsigned kPromotionUnit = 32;

DescriptorField corner_field(unsigned rank, bool upper) {
  return {14, upper ? 16U : 0U, bits_of_spatial_field(rank)};
}

unsigned power_from(std::uint32_t code, unsigned unit) {
  return code == 0 ? 0 : unit << code;
}

unsigned code_of_power(unsigned bytes, unsigned unit) {
  return bytes == 0 ? 0 : static_cast<unsigned>(std::countr_zero(bytes / unit));
}

void decode_dimensions(const DescriptorWords& words, TensorMap& map) {
  const bool is_tiled = map.mode == TensorMap::Mode::Tiled;
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    map.sizes[dimension] = std::uint64_t{kSizeField[dimension].of(words)} + 1;
    map.element_strides[dimension] =
        static_cast<std::uint8_t>(kElementStrideField[dimension].of(words) + 1);
    if (is_tiled || dimension == 0) {
      map.box[dimension] = kBoxField[dimension].of(words) + 1;
    }
    if (dimension > 0) {
      map.strides[dimension] = (std::uint64_t{kHighStrideField[dimension - 1].of(words)} << 32 |
                                kLowStrideField[dimension - 1].of(words)) *
                               kStrideUnit;
    }
  }
  if (!is_tiled) {
    map.box[1] = kPixelsField.of(words) + 1;
    for (unsigned spatial = 0; spatial + 2 < map.rank; ++spatial) {
      map.lower_corner[spatial] = corner_field(map.rank, false)[spatial].signed_of(words);
      map.upper_corner[spatial] = corner_field(map.rank, true)[spatial].signed_of(words);
    }
  }
}

void encode_dimensions(const TensorMap& map, DescriptorWords& words) {
  const bool is_tiled = map.mode == TensorMap::Mode::Tiled;
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    kSizeField[dimension].set(words, map.sizes[dimension] - 1);
    kElementStrideField[dimension].set(words, map.element_strides[dimension] - 1U);
    if (is_tiled || dimension == 0) {
      kBoxField[dimension].set(words, map.box[dimension] - 1);
    }
    if (dimension > 0) {
      kLowStrideField[dimension - 1].set(words, map.strides[dimension] / kStrideUnit);
      kHighStrideField[dimension - 1].set(words, map.strides[dimension] / kStrideUnit >> 32);
    }
  }
  if (!is_tiled) {
    kPixelsField.set(words, map.box[1] - 1);
    for (unsigned spatial = 0; spatial + 2 < map.rank; ++spatial) {
      corner_field(map.rank, false)[spatial].set(words, map.lower_corner[spatial]);
      corner_field(map.rank, true)[spatial].set(words, map.upper_corner[spatial]);
    }
  }
}

}  // namespace

unsigned bytes_of(TensorDescriptor::Element element) {
  constexpr std::array<std::uint8_t, 11> kBytes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
  return kBytes[static_cast<std::size_t>(element)];
}

std::optional<TensorDescriptor> decode_tensor_descriptor(
    std::span<const std::uint8_t, kTensorDescriptorBytes> bytes) {
  DescriptorWords words;
  std::memcpy(words.data(), bytes.data(), bytes.size());
  TensorDescriptor descriptor{
      .element = static_cast<TensorDescriptor::Element>(kElementField.of(words)),
      .interleave_bytes =
          static_cast<std::uint8_t>(power_from(kInterleaveField.of(words), kInterleaveUnit)),
      .rounds_to_tf32 = kTf32Field.of(words) != 0,
      .fills_with_nan = kNanField.of(words) != 0};
  TensorMap& map = descriptor.map;
  map.mode = static_cast<TensorMap::Mode>(kIm2colField.of(words));
  map.address = Address{kAddressField[1].of(words)} << 32 | kAddressField.of(words);
  map.rank = static_cast<std::uint8_t>(kRankField.of(words) + 1);
  map.swizzle_bytes = static_cast<std::uint8_t>(power_from(kSwizzleField.of(words), kSwizzleUnit));
  map.l2_promotion_bytes =
      static_cast<std::uint16_t>(power_from(kPromotionField.of(words), kPromotionUnit));
  if (descriptor.element > TensorDescriptor::Element::Bf16 || map.rank > kMaxTensorRank) {
    return std::nullopt;
  }
  map.element_bytes = descriptor.interleave_bytes != 0
                          ? descriptor.interleave_bytes
                          : static_cast<std::uint8_t>(bytes_of(descriptor.element));
  decode_dimensions(words, map);
  // The second test refuses bytes that were never written, which would be a map of one byte.
  const bool is_sound = !tensor_map_fault(map) && map.row_bytes() % kStrideUnit == 0;
  return is_sound ? std::optional(descriptor) : std::nullopt;
}

TensorDescriptorBytes encode_tensor_descriptor(const TensorDescriptor& descriptor) {
  const TensorMap& map = descriptor.map;
  DescriptorWords words{};
  kAddressField.set(words, map.address);
  kAddressField[1].set(words, map.address >> 32);
  kIm2colField.set(words, static_cast<unsigned>(map.mode));
  kRankField.set(words, map.rank - 1U);
  kElementField.set(words, static_cast<unsigned>(descriptor.element));
  kInterleaveField.set(words, code_of_power(descriptor.interleave_bytes, kInterleaveUnit));
  kSwizzleField.set(words, code_of_power(map.swizzle_bytes, kSwizzleUnit));
  kNanField.set(words, descriptor.fills_with_nan ? 1 : 0);
  kTf32Field.set(words, descriptor.rounds_to_tf32 ? 1 : 0);
  kPromotionField.set(words, code_of_power(map.l2_promotion_bytes, kPromotionUnit));
  encode_dimensions(map, words);
  kTileBytesField.set(words, map.tile_bytes());
  kSwizzlePeriodField.set(words, std::max(map.swizzle_bytes * 8U, kSwizzleUnit));
  return std::bit_cast<TensorDescriptorBytes>(words);
}

}  // namespace gpusim
