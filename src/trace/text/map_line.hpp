// The line of a text trace that makes a tensor map.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "isa/tensor_map.hpp"
#include "trace/text/words.hpp"

namespace gpusim {

constexpr auto kMapOptions =
    std::to_array<std::string_view>({"bytes", "sizes dims", "strides", "box", "element_strides",
                                     "swizzle", "promotion", "im2col", "lower", "upper"});

/// What a line that uses a map must know of it.
struct NamedMap {
  std::uint32_t index = 0;
  std::uint8_t rank = 1;
  bool is_im2col = false;
};
using NamedMaps = std::map<std::string, NamedMap, std::less<>>;

/// Takes a map's name and settings, and gives it the next index in `named`. Throws InputError, with
/// no line.
TensorMap read_map_line(Words& words, NamedMaps& named);
/// What follows the map's name.
std::string map_settings_text(const TensorMap& map);

}  // namespace gpusim
