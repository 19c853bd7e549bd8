#include "info/tensor_map_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "base/text.hpp"
#include "render/figures.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kMostMapsListed = 20;

bool is_im2col(const TensorMap& map) {
  return map.mode == TensorMap::Mode::Im2col;
}

auto entries(const auto& numbers, std::size_t first, std::size_t end) {
  return std::vector(numbers.begin() + first, numbers.begin() + end);
}

std::vector<std::uint32_t> box_of(const TensorMap& map) {
  return entries(map.box, 0, is_im2col(map) ? 2 : map.rank);
}

}  // namespace

TensorMapList::TensorMapList(bool lists_all)
    : table_({{"#"},
              {"tensor map", Table::Align::Left},
              {"sizes", Table::Align::Shrink},
              {"element"},
              {"box"},
              {"swizzle"},
              {"copies"}}),
      room_(lists_all ? std::numeric_limits<std::uint64_t>::max() : kMostMapsListed) {}

void TensorMapList::add(const KernelReader& kernel, const KernelProfile& profile) {
  for (std::size_t index = 0; index < kernel.tensor_maps().size(); ++index) {
    const TensorMap& map = kernel.tensor_maps()[index];
    if (++count_ <= room_) {
      table_.add_row(
          {std::to_string(kernel.info().number), fmt::format("{:#x}", map.address),
           fmt::format("{}", fmt::join(entries(map.sizes, 0, map.rank), "x")),
           format_bytes(map.element_bytes),
           fmt::format("{}{}", is_im2col(map) ? "im2col " : "", fmt::join(box_of(map), "x")),
           map.swizzle_bytes != 0 ? format_bytes(map.swizzle_bytes) : "-",
           with_thousands(profile.copies_by_map[index])});
    }
  }
}

std::string TensorMapList::render() const {
  const std::string more =
      count_ > room_ ? fmt::format("--all lists {} more.\n", with_thousands(count_ - room_)) : "";
  return table_.empty() ? "" : "\n" + table_.render() + more;
}

Json tensor_maps_as_json(const KernelReader& kernel, const KernelProfile& profile) {
  Json list = Json::array();
  for (const TensorMap& map : kernel.tensor_maps()) {
    const std::size_t corners = is_im2col(map) ? map.rank - 2 : 0;
    list.push_back({{"mode", is_im2col(map) ? "im2col" : "tiled"},
                    {"address", fmt::format("{:#x}", map.address)},
                    {"element_bytes", map.element_bytes},
                    {"sizes", entries(map.sizes, 0, map.rank)},
                    {"strides", entries(map.strides, 1, map.rank)},
                    {"box", box_of(map)},
                    {"element_strides", entries(map.element_strides, 0, map.rank)},
                    {"lower_corner", entries(map.lower_corner, 0, corners)},
                    {"upper_corner", entries(map.upper_corner, 0, corners)},
                    {"swizzle_bytes", map.swizzle_bytes},
                    {"l2_promotion_bytes", map.l2_promotion_bytes},
                    {"copies", profile.copies_by_map[list.size()]}});
  }
  return list;
}

}  // namespace gpusim
