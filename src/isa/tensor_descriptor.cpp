#include "isa/tensor_descriptor.hpp"

#include <fmt/core.h>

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

std::optional<std::string> layout_fault(const TensorDescriptor& descriptor) {
  constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;
  const TensorMap& map = descriptor.map;
  const unsigned alignment = std::max<unsigned>(descriptor.interleave_bytes, kStrideUnit);
  if (map.address % alignment != 0) {
    return fmt::format("a tensor starts at a multiple of {} bytes", alignment);
  }
  for (const std::uint64_t stride : map.strides) {
    if (stride % alignment != 0 || stride >= kStrideLimit) {
      return fmt::format("a stride is a multiple of {} bytes below 2^40, not {}", alignment,
                         stride);
    }
  }
  if (map.row_bytes() % kStrideUnit != 0) {
    return fmt::format("a row of a box is a multiple of 16 bytes, not {}", map.row_bytes());
  }
  if (descriptor.interleave_bytes != 0 && map.rank < 3) {
    return "an interleaved tensor has at least 3 dimensions";
  }
  if (descriptor.interleave_bytes == 0 && map.swizzle_bytes != 0 &&
      map.row_bytes() > map.swizzle_bytes) {
    return fmt::format("a row of a box has {} bytes, more than the swizzle's {}", map.row_bytes(),
                       map.swizzle_bytes);
  }
  return std::nullopt;
}

std::optional<std::string> corner_fault(const TensorMap& map) {
  for (unsigned spatial = 0; spatial + 2 < map.rank; ++spatial) {
    const std::int64_t limit = std::int64_t{1} << (bits_of_spatial_field(map.rank) - 1);
    const std::int64_t lower = map.lower_corner[spatial];
    const std::int64_t upper = map.upper_corner[spatial];
    if (std::min(lower, upper) < -limit || std::max(lower, upper) >= limit) {
      return fmt::format("with {} dimensions a corner is from {} to {}", map.rank, -limit,
                         limit - 1);
    }
    if (lower >= static_cast<std::int64_t>(map.sizes[spatial + 1]) + upper) {
      return "the corners leave no pixel between them";
    }
  }
  return std::nullopt;
}

}  // namespace

alu::Type type_of(TensorDescriptor::Element element) {
  using enum alu::Type::Kind;
  constexpr auto kTypes = std::to_array<alu::Type>({{Unsigned, 8},
                                                    {Unsigned, 16},
                                                    {Unsigned, 32},
                                                    {Signed, 32},
                                                    {Unsigned, 64},
                                                    {Signed, 64},
                                                    {Float, 16},
                                                    {Float, 32},
                                                    {Float, 32},
                                                    {Float, 64},
                                                    {BrainFloat, 16}});
  return kTypes[static_cast<std::size_t>(element)];
}

std::optional<std::string> tensor_descriptor_fault(const TensorDescriptor& descriptor) {
  if (auto fault = tensor_map_fault(descriptor.map)) {
    return fault;
  }
  if (auto fault = layout_fault(descriptor)) {
    return fault;
  }
  if (descriptor.fills_with_nan && !type_of(descriptor.element).is_float()) {
    return "only floats can be filled with NaN";
  }
  return corner_fault(descriptor.map);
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
                          : static_cast<std::uint8_t>(type_of(descriptor.element).bytes());
  decode_dimensions(words, map);
  // In a layout such as NC/8HWC8, a tile has one group of channels whatever its box says.
  if (descriptor.interleave_bytes != 0 && map.mode == TensorMap::Mode::Tiled && map.rank > 2) {
    map.box[map.rank - 2] = 1;
  }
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
