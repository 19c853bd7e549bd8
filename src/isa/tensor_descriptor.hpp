// A CUtensorMap: the 128 bytes in which the driver hands a tensor map to the TMA. NVIDIA calls
// them opaque, but libraries and `tensormap.replace` write them too.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "isa/alu/types.hpp"
#include "isa/tensor_map.hpp"

namespace gpusim {

constexpr unsigned kTensorDescriptorBytes = 128;
using TensorDescriptorBytes = std::array<std::uint8_t, kTensorDescriptorBytes>;

/// A tensor map, with the fields that change values but no traffic.
struct TensorDescriptor {
  /// In the hardware's order, which is not that of CUtensorMapDataType.
  enum class Element : std::uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16 };

  /// Its `element_bytes` are the interleave's, if there is one.
  TensorMap map;
  Element element = Element::U8;
  std::uint8_t interleave_bytes = 0;  ///< 0, 16 or 32.
  bool rounds_to_tf32 = false;
  bool fills_with_nan = false;  ///< Where a load is out of bounds; otherwise with zero.

  bool operator==(const TensorDescriptor&) const = default;
};

alu::Type type_of(TensorDescriptor::Element element);

/// Says why the driver would refuse to encode it, if it would.
std::optional<std::string> tensor_descriptor_fault(const TensorDescriptor& descriptor);

/// An im2col map's corners, and a copy's filter offsets, share 16 bits among the spatial
/// dimensions. The rank is 3, 4 or 5.
constexpr unsigned bits_of_spatial_field(unsigned rank) {
  return 16 / (rank - 2);
}

/// Nothing if the bytes are no tensor map of Hopper's. Entries past the rank get their defaults,
/// so that equal maps compare equal.
std::optional<TensorDescriptor> decode_tensor_descriptor(
    std::span<const std::uint8_t, kTensorDescriptorBytes> bytes);
/// It must have no fault.
TensorDescriptorBytes encode_tensor_descriptor(const TensorDescriptor& descriptor);

}  // namespace gpusim
