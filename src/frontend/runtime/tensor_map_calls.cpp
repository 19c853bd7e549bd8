// Checks the arguments of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col as the driver does.
#include <fmt/core.h>

#include <algorithm>

#include "isa/tensor_descriptor.hpp"
#include "runtime/areas.hpp"
#include "runtime/device.hpp"

namespace gpusim::runtime {
namespace {

using Element = TensorDescriptor::Element;

/// In the order of CUtensorMapDataType. The last two are rounded to TF32.
constexpr std::array kElements{Element::U8,    Element::U16,  Element::U32,    Element::S32,
                               Element::U64,   Element::S64,  Element::F16,    Element::F32,
                               Element::F64,   Element::Bf16, Element::F32Ftz, Element::F32,
                               Element::F32Ftz};
constexpr unsigned kFirstTf32 = 11;

void require_of_map(bool condition, std::string_view rule) {
  if (!condition) {
    throw CudaError(Status::InvalidValue, fmt::format("is refused, as {}", rule));
  }
}

template <typename Value, std::size_t kCount>
Value choose_by(std::int64_t code, const std::array<Value, kCount>& values, std::string_view what) {
  require_of_map(static_cast<Word>(code) < kCount,
                 fmt::format("Hopper has no {} numbered {}", what, code));
  return values[code];
}

TensorDescriptor descriptor_of(const protocol::TensorMapRequest& request) {
  TensorDescriptor descriptor{
      .element = choose_by(request.type, kElements, "data type"),
      .interleave_bytes =
          choose_by(request.interleave, std::to_array<std::uint8_t>({0, 16, 32}), "interleave"),
      .rounds_to_tf32 = request.type >= kFirstTf32,
      .fills_with_nan = choose_by(request.fill, std::array{false, true}, "fill")};
  TensorMap& map = descriptor.map;
  map.mode = request.is_im2col ? TensorMap::Mode::Im2col : TensorMap::Mode::Tiled;
  map.address = request.address;
  map.rank = static_cast<std::uint8_t>(std::min(request.rank, 255U));
  map.element_bytes = descriptor.interleave_bytes != 0
                          ? descriptor.interleave_bytes
                          : static_cast<std::uint8_t>(type_of(descriptor.element).bytes());
  map.swizzle_bytes =
      choose_by(request.swizzle, std::to_array<std::uint8_t>({0, 32, 64, 128}), "swizzle");
  map.l2_promotion_bytes =
      choose_by(request.promotion, std::to_array<std::uint16_t>({0, 64, 128, 256}), "L2 promotion");
  for (unsigned dimension = 0; dimension < std::min(request.rank, kMaxTensorRank); ++dimension) {
    map.sizes[dimension] = request.sizes[dimension];
    map.strides[dimension] = dimension == 0 ? 0 : request.strides[dimension - 1];
    map.box[dimension] = request.is_im2col && dimension > 1 ? 1 : request.box[dimension];
    map.element_strides[dimension] =
        static_cast<std::uint8_t>(std::min(request.element_strides[dimension], 255U));
  }
  std::ranges::copy(request.lower_corner, map.lower_corner.begin());
  std::ranges::copy(request.upper_corner, map.upper_corner.begin());
  return descriptor;
}

void encode_tensor_map(Call& call, Out<TensorDescriptorBytes> bytes,
                       const protocol::TensorMapRequest& request) {
  const TensorDescriptor descriptor = descriptor_of(request);
  const std::optional<std::string> fault = tensor_descriptor_fault(descriptor);
  require_of_map(!fault, fault.value_or(""));
  require_of_map(
      descriptor.map.tile_bytes() <= call.device.gpu.shared.size,
      fmt::format("a box of {} bytes does not fit in shared memory", descriptor.map.tile_bytes()));
  bytes = encode_tensor_descriptor(descriptor);
}

}  // namespace

void add_tensor_map_calls(Api& api) {
  api.add("encode tensor map", encode_tensor_map);
}

}  // namespace gpusim::runtime
