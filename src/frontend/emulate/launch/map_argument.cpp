#include "emulate/launch/map_argument.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

constexpr const char* kMapSyntax =
    "write a tensor map as 'map+64:float[1024]' or 'map+64x8+swizzle128:half[256,256]'";

/// Only a reduction tells apart the types of one size.
TensorDescriptor::Element element_like(Type type) {
  using enum TensorDescriptor::Element;
  for (const TensorDescriptor::Element element : {S32, S64, F16, F32, F64, Bf16}) {
    if (type_of(element) == type) {
      return element;
    }
  }
  return std::array{U8, U16, U32, U64}[lowest_bit(type.bytes())];
}

}  // namespace

TensorDescriptor parse_map_argument(std::string_view settings, const ArraySpec& array) {
  const std::vector<std::string_view> words = split(settings, '+');
  const std::vector<std::string_view> box = split(words.size() > 1 ? words[1] : "", 'x');
  TensorDescriptor descriptor{.element = element_like(array.element.scalar)};
  TensorMap& map = descriptor.map;
  map.rank = array.height == 0 ? 1 : 2;
  if (words[0] != "map" || words.size() < 2 || box.size() != map.rank ||
      array.element.channels != 1) {
    throw InputError(kMapSyntax);
  }
  map.element_bytes = static_cast<std::uint8_t>(array.element.scalar.bytes());
  map.sizes = {array.width, std::max<Word>(array.height, 1), 1, 1, 1};
  map.strides[1] = map.rank == 1 ? 0 : array.width * map.element_bytes;
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    map.box[dimension] =
        static_cast<std::uint32_t>(parse_number(box[dimension], {Type::Kind::Unsigned, 32}));
  }
  for (const std::string_view word : std::span(words).subspan(2)) {
    if (word == "nan") {
      descriptor.fills_with_nan = true;
    } else if (contains_word("swizzle32 swizzle64 swizzle128", word)) {
      map.swizzle_bytes =
          static_cast<std::uint8_t>(parse_unsigned(word.substr(word.find('e') + 1)).value_or(0));
    } else {
      throw InputError(fmt::format(
          "a tensor map may be swizzle32, swizzle64, swizzle128 or nan; not {}", quote(word)));
    }
  }
  if (const std::optional<std::string> fault = tensor_descriptor_fault(descriptor)) {
    throw InputError(*fault);
  }
  return descriptor;
}

}  // namespace gpusim::ptx
