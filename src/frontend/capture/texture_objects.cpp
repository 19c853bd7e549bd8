#include "capture/texture_objects.hpp"

#include <algorithm>
#include <cmath>

#include "isa/texture_sampler.hpp"

namespace gpusim::capture {

std::optional<Address> TextureObject::address_at(double x, double y, bool by_index) const {
  const auto index_on = [&](const Axis& axis, double coordinate) -> std::optional<Address> {
    if (axis.size == 0) {
      return 0;
    }
    const TextureAxis line = by_index ? TextureAxis{axis.size, Texture::Edge::Border}
                                      : TextureAxis{axis.size, axis.edge, normalized, linear,
                                                    std::max(axes[0].size, axes[1].size)};
    const std::int64_t index = line.position_of(std::isnan(coordinate) ? 0 : coordinate).index;
    const std::optional<Address> first = line.texel_at(index);
    return first || !line.linear ? first : line.texel_at(index + 1);
  };
  const std::optional<Address> column = index_on(axes[0], x);
  const std::optional<Address> row = index_on(axes[1], y);
  if (!column || !row) {
    return std::nullopt;
  }
  const Address in_row = *column * texel_bytes;
  const bool is_tiled = axes[1].size != 0 && pitch == 0;
  return start + (is_tiled ? tiled_offset(in_row, *row) : *row * pitch + in_row);
}

}  // namespace gpusim::capture
