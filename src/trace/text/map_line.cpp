#include "trace/text/map_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// The lists of a map's line. Their lengths can be checked only once all of it has been read.
class MapLists {
 public:
  void read(std::string_view option, Words& words) {
    std::vector<std::int64_t>& list = lists_[option];
    list.clear();
    do {
      list.push_back(words.signed_number(fmt::format("a number for '{}'", option)));
    } while (words.at_number());
  }

  std::size_t length(std::string_view option) const {
    const auto found = lists_.find(option);
    return found == lists_.end() ? 0 : found->second.size();
  }

  /// Fills `count` entries from `first` on, if the line has the list.
  template <typename Number, std::size_t kSize>
  void store(std::string_view option, std::array<Number, kSize>& entries, std::size_t count,
             std::size_t first = 0) const {
    if (length(option) == 0) {
      return;
    }
    if (length(option) != count) {
      throw InputError(fmt::format("this map's '{}' takes {}, not {}", option,
                                   count_of(count, "number"), length(option)));
    }
    for (const std::int64_t number : lists_.at(option)) {
      // A stride wraps around, as an address does.
      if (!std::in_range<Number>(number) && option != "strides") {
        throw InputError(fmt::format("{} is out of range for '{}'", number, option));
      }
      entries[first++] = static_cast<Number>(number);
    }
  }

 private:
  std::map<std::string_view, std::vector<std::int64_t>> lists_;
};

std::size_t box_length(const TensorMap& map) {
  return map.mode == TensorMap::Mode::Im2col ? 2 : map.rank;
}

std::size_t corner_length(const TensorMap& map) {
  return map.mode == TensorMap::Mode::Im2col ? std::max<std::size_t>(map.rank, 2) - 2 : 0;
}

void store_lists(const MapLists& lists, TensorMap& map) {
  if (lists.length("sizes") == 0 || lists.length("box") == 0) {
    throw InputError("a map needs 'sizes' and 'box', each with the contiguous dimension first");
  }
  if (lists.length("sizes") > kMaxTensorRank) {
    throw InputError(fmt::format("a tensor has at most {} dimensions, not {}", kMaxTensorRank,
                                 lists.length("sizes")));
  }
  map.rank = static_cast<std::uint8_t>(lists.length("sizes"));
  lists.store("sizes", map.sizes, map.rank);
  std::uint64_t packed = map.element_bytes;
  for (unsigned dimension = 1; dimension < map.rank; ++dimension) {
    map.strides[dimension] = packed *= map.sizes[dimension - 1];
  }
  lists.store("strides", map.strides, map.rank - 1, 1);
  lists.store("box", map.box, box_length(map));
  lists.store("element_strides", map.element_strides, map.rank);
  lists.store("lower", map.lower_corner, corner_length(map));
  lists.store("upper", map.upper_corner, corner_length(map));
}

TensorMap read_map_settings(Words& words) {
  words.take("address at base");
  TensorMap map{.address = words.number("the tensor's address"), .element_bytes = 4};
  MapLists lists;
  while (!words.empty()) {
    const std::string_view option = words.take_keyword(kMapOptions);
    if (option.empty()) {
      words.unknown("a setting of a tensor map", {kMapOptions});
    } else if (option == "bytes") {
      map.element_bytes = words.number<std::uint8_t>("an element's size in bytes");
    } else if (option == "swizzle") {
      map.swizzle_bytes = words.number<std::uint8_t>("a swizzle's span in bytes");
    } else if (option == "promotion") {
      map.l2_promotion_bytes = words.number<std::uint16_t>("an L2 promotion in bytes");
    } else if (option == "im2col") {
      map.mode = TensorMap::Mode::Im2col;
    } else {
      lists.read(option, words);
    }
  }
  store_lists(lists, map);
  if (const auto fault = tensor_map_fault(map)) {
    throw InputError(*fault);
  }
  return map;
}

}  // namespace

TensorMap read_map_line(Words& words, NamedMaps& named) {
  if (words.empty() || !is_name(words.peek())) {
    words.expected("the map's name");
  }
  const std::string name = to_lower(words.word("the map's name"));
  if (named.contains(name)) {
    throw InputError("this kernel already has a map " + quote(name));
  }
  const TensorMap map = read_map_settings(words);
  const auto index = static_cast<std::uint32_t>(named.size());
  named[name] = {index, map.rank, map.mode == TensorMap::Mode::Im2col};
  return map;
}

std::string map_settings_text(const TensorMap& map) {
  std::string text = fmt::format("{:#x} bytes={}", map.address, map.element_bytes);
  const auto add = [&](std::string_view option, auto numbers) {
    if (!numbers.empty()) {
      text += fmt::format(" {}={}", option, fmt::join(numbers, ","));
    }
  };
  add("sizes", std::span(map.sizes).first(map.rank));
  add("strides", std::span(map.strides).subspan(1, map.rank - 1));
  add("box", std::span(map.box).first(box_length(map)));
  if (const auto steps = std::span(map.element_strides).first(map.rank);
      std::ranges::max(steps) > 1) {
    add("element_strides", steps);
  }
  text += map.mode == TensorMap::Mode::Im2col ? " im2col" : "";
  add("lower", std::span(map.lower_corner).first(corner_length(map)));
  add("upper", std::span(map.upper_corner).first(corner_length(map)));
  text += map.swizzle_bytes != 0 ? fmt::format(" swizzle={}", map.swizzle_bytes) : "";
  text += map.l2_promotion_bytes != 0 ? fmt::format(" promotion={}", map.l2_promotion_bytes) : "";
  return text;
}

}  // namespace gpusim
