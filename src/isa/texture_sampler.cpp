// The rules here were fitted to the results of an H200.

#include "isa/texture_sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "isa/texture_filter.hpp"

namespace gpusim {
namespace {

using Edge = Texture::Edge;
using Point = std::array<double, 3>;

constexpr unsigned kCubeFaces = 6;
constexpr int kWholeLevel = 256;

/// NaNs and subnormal numbers count as zero.
double real_operand(std::uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return std::isnormal(value) || std::isinf(value) ? value : 0;
}

/// A place on a cubemap, with coordinates from -1 to 1.
struct FacePoint {
  unsigned face = 0;
  double across = 0;
  double down = 0;
};

/// The largest coordinate chooses the face; of equal ones, the last does.
FacePoint face_point(const Point& direction) {
  const auto [x, y, z] = direction;
  if (std::abs(z) >= std::max(std::abs(x), std::abs(y))) {
    return z < 0 ? FacePoint{5, -x, -y} : FacePoint{4, x, -y};
  }
  if (std::abs(y) >= std::abs(x)) {
    return y < 0 ? FacePoint{3, x, -z} : FacePoint{2, x, z};
  }
  return x < 0 ? FacePoint{1, z, -y} : FacePoint{0, -z, -y};
}

Point direction_of(const FacePoint& point) {
  const auto [face, s, t] = point;
  return std::array<Point, kCubeFaces>{
      {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}}[face];
}

/// Only three texels meet at a corner of a cube, so they share the weight of the fourth.
void share_corner(std::array<unsigned, 4>& weights, unsigned missing) {
  const unsigned third = (weights[missing] + 1) / 3;
  weights[missing ^ 1] += third;
  weights[missing ^ 2] += third;
  weights[missing ^ 3] += std::exchange(weights[missing], 0) - 2 * third;
}

/// The hardware's estimate of a vector's length.
double rough_length(double x, double y) {
  const auto [shorter, longer] = std::minmax({std::abs(x), std::abs(y)});
  return longer + shorter * 11 / 32;
}

/// Reads the texels of one lane's fetch.
class Sampler {
 public:
  Sampler(const Texture& texture, std::span<const std::uint8_t> memory, const TextureFetch& fetch,
          unsigned lane)
      : texture_(texture), memory_(memory), fetch_(fetch), lane_(lane) {}

  Sample run() {
    if (fetch_.kind == TextureFetch::Kind::Load) {
      sample_.channels = convert(load());
      return sample_;
    }
    read_coordinates();
    sample_.channels = fetch_.kind == TextureFetch::Kind::Gather ? gather() : filter();
    return sample_;
  }

 private:
  bool is_scaled() const {
    return texture_.type.bits < 32 && texture_.gives_floats.value_or(fetch_.wants_floats);
  }
  Texel convert(const Texel& stored) const { return convert_texel(texture_, stored, is_scaled()); }
  bool is_volume() const { return fetch_.shape == TextureShape{3}; }
  std::uint64_t layer() const { return fetch_.layers[lane_] & 0xffff; }

  Texel read(const TextureLevel& level, std::uint64_t column, std::uint64_t row,
             std::uint64_t slice) {
    const unsigned bytes = texture_.texel_bytes();
    const TexelPlace place = place_of(texture_, level, column * bytes, row, slice);
    Texel texel{};
    if (place.stored + bytes > memory_.size()) {
      sample_.overrun = place.stored;
      return texel;
    }
    if (!sample_.traced_offset) {
      sample_.traced_offset = place.traced;
    }
    const std::uint8_t* stored = &memory_[place.stored];
    const unsigned width = texture_.type.bytes();
    for (unsigned channel = 0; channel < texture_.channels; ++channel, stored += width) {
      // Constant widths keep these from being calls.
      texel[channel] = static_cast<std::uint32_t>(width == 4   ? alu::load_word(stored, 4)
                                                  : width == 2 ? alu::load_word(stored, 2)
                                                               : *stored);
    }
    return texel;
  }

  /// Anything outside reads as zero.
  Texel load() {
    if (fetch_.levels[lane_] >= texture_.levels.size()) {
      return {};
    }
    const TextureLevel& level = texture_.levels[fetch_.levels[lane_]];
    const std::uint64_t column = fetch_.coordinates[0][lane_];
    const std::uint64_t row = fetch_.coordinates[1][lane_];
    const std::uint64_t slice = is_volume() ? fetch_.coordinates[2][lane_] : layer();
    const bool is_inside = column < level.size[0] && row < level.size[1] && slice < level.size[2];
    return is_inside ? read(level, column, row, slice) : Texel{};
  }

  void read_coordinates() {
    for (unsigned axis = 0; axis < fetch_.shape.dimensions; ++axis) {
      point_[axis] = real_operand(fetch_.coordinates[axis][lane_]);
    }
    const std::uint64_t slices = texture_.levels[0].size[2];
    if (!fetch_.shape.cubemap) {
      slice_ = std::min(layer(), slices - 1);
      return;
    }
    const FacePoint point = face_point(point_);
    point_ = {(point.across + 1) / 2, (point.down + 1) / 2, 0};
    slice_ = std::min(layer(), slices / kCubeFaces - 1) * kCubeFaces + point.face;
  }

  bool is_seamless() const { return texture_.seamless && texture_.shape.cubemap; }

  TextureAxis axis_of(const TextureLevel& level, unsigned axis, bool linear) const {
    const Edge across_seams = linear ? Edge::Border : Edge::Clamp;
    return {level.size[axis], is_seamless() ? across_seams : texture_.edges[axis],
            texture_.normalized || texture_.shape.cubemap, linear,
            std::max({level.size[0], level.size[1], is_volume() ? 2 * level.size[2] : 0})};
  }

  /// A texel just outside a face, from the face that meets it there.
  Texel beyond_face(const TextureLevel& level, std::int64_t column, std::int64_t row) {
    const auto size = static_cast<double>(level.size[0]);
    const auto centre = [size](std::int64_t index) {
      return (2 * static_cast<double>(index) + 1) / size - 1;
    };
    const auto index = [size](double coordinate) {
      return static_cast<std::uint64_t>(std::clamp((coordinate + 1) / 2 * size, 0.0, size - 1));
    };
    const auto face = static_cast<unsigned>(slice_ % kCubeFaces);
    const FacePoint point = face_point(direction_of({face, centre(column), centre(row)}));
    return read(level, index(point.across), index(point.down), slice_ - face + point.face);
  }

  /// Nothing for `slice` is the border. Without `linear`, only the first texel has weight.
  TexelQuad read_quad(const TextureLevel& level, std::optional<std::uint64_t> slice, bool linear,
                      unsigned weight) {
    const TextureAxis across = axis_of(level, 0, linear);
    const TextureAxis down = axis_of(level, 1, linear);
    const TextureAxis::Position x = across.position_of(point_[0]);
    const TextureAxis::Position y = down.position_of(point_[1]);
    TexelQuad quad{.weights = quad_weights(weight, x.fraction, y.fraction)};
    for (unsigned corner = 0; corner < (linear ? 4 : 1); ++corner) {
      const std::optional<std::uint64_t> column = across.texel_at(x.index + corner % 2);
      const std::optional<std::uint64_t> row = down.texel_at(y.index + corner / 2);
      if (column && row && slice) {
        quad.texels[corner] = read(level, *column, *row, *slice);
      } else if (is_seamless()) {
        if (!column && !row) {
          share_corner(quad.weights, corner);
        }
        quad.texels[corner] = beyond_face(level, x.index + corner % 2, y.index + corner / 2);
      } else {
        quad.texels[corner] = texture_.border;
      }
    }
    return quad;
  }

  /// Fills one quad, or two of a volume. Returns how many.
  unsigned read_level(const TextureLevel& level, bool linear, unsigned weight, TexelQuad* quads) {
    if (!is_volume()) {
      quads[0] = read_quad(level, slice_, linear, weight);
      return 1;
    }
    const TextureAxis depth = axis_of(level, 2, linear);
    const TextureAxis::Position z = depth.position_of(point_[2]);
    const unsigned far = (weight * z.fraction + kFullWeight / 2 - 1) / kFullWeight;
    quads[0] = read_quad(level, depth.texel_at(z.index), linear, weight - far);
    if (!linear) {
      return 1;
    }
    quads[1] = read_quad(level, depth.texel_at(z.index + 1), linear, far);
    return 2;
  }

  /// The longest of the two gradients and their diagonals decides.
  double level_by_gradients() const {
    const auto in_texels = [this](unsigned axis, unsigned along) {
      return real_operand(fetch_.gradients[axis][along][lane_]) *
             static_cast<double>(texture_.levels[0].size[axis]);
    };
    const std::array x{in_texels(0, 0), in_texels(1, 0)};
    const std::array y{in_texels(0, 1), in_texels(1, 1)};
    const double diagonal =
        std::max(rough_length(x[0] + y[0], x[1] + y[1]), rough_length(x[0] - y[0], x[1] - y[1]));
    const double level = std::log2(
        std::max({rough_length(x[0], x[1]), rough_length(y[0], y[1]), diagonal * 11 / 16}));
    return std::isnan(level) ? 0 : std::round(level * kWholeLevel) / kWholeLevel;
  }

  /// In 256ths.
  unsigned level_of_detail() const {
    if (texture_.levels.size() == 1) {
      return 0;
    }
    const double asked = fetch_.kind == TextureFetch::Kind::SampleByGradients
                             ? level_by_gradients()
                             : real_operand(fetch_.levels[lane_]);
    const Texture::Mipmapping& mode = texture_.mipmapping;
    const int biased = static_cast<int>(std::clamp(asked, -64.0, 64.0) * kWholeLevel) + mode.bias;
    const int last = static_cast<int>(texture_.levels.size() - 1) * kWholeLevel;
    const int level = std::clamp(std::min(std::max(biased, mode.least), mode.most), 0, last);
    return static_cast<unsigned>(
        mode.linear ? level : (level + kWholeLevel / 2) / kWholeLevel * kWholeLevel);
  }

  Texel filter() {
    const bool is_real = texture_.type.is_float() || is_scaled();
    const bool linear = texture_.linear && is_real;
    const unsigned detail = level_of_detail();
    const TextureLevel* level = &texture_.levels[detail / kWholeLevel];
    const unsigned coarse = is_real ? detail % kWholeLevel : 0;
    if (!linear && coarse == 0) {
      TexelQuad quad;
      read_level(*level, false, kFullWeight, &quad);
      return convert(quad.texels[0]);
    }
    std::array<TexelQuad, kMostQuads> quads;
    unsigned count = read_level(*level, linear, kFullWeight - coarse, quads.data());
    if (coarse != 0) {
      count += read_level(level[1], linear, coarse, &quads[count]);
    }
    return blend_texels(texture_, std::span(quads).first(count));
  }

  /// One channel of the texels that a linear filter would read, anticlockwise from the lower left.
  Texel gather() {
    const TexelQuad quad = read_quad(texture_.levels[0], slice_, true, kFullWeight);
    // Only signed bytes show that each texel passes through the filter.
    const bool is_filtered = is_scaled() && texture_.type.is_signed();
    const auto channel_of = [&](unsigned corner) {
      const TexelQuad alone{{quad.texels[corner]}, {kFullWeight}};
      return (is_filtered ? blend_texels(texture_, {&alone, 1})
                          : convert(alone.texels[0]))[fetch_.channel];
    };
    return {channel_of(2), channel_of(3), channel_of(1), channel_of(0)};
  }

  const Texture& texture_;
  std::span<const std::uint8_t> memory_;
  const TextureFetch& fetch_;
  unsigned lane_;
  Point point_{};
  std::uint64_t slice_ = 0;  ///< Its layer and face.
  Sample sample_;
};

}  // namespace

TextureAxis::Position TextureAxis::position_of(double coordinate) const {
  const auto length = static_cast<double>(size);
  if (normalized) {
    // It is first cut to a fixed point, which is finer in a large texture.
    const int bits = longest <= 8192 ? 21 : longest <= 65536 ? 22 : 23;
    const auto steps = static_cast<double>(1 << bits);
    coordinate = std::floor(coordinate * steps) / steps * length;
  }
  constexpr double kFar = 1e12;
  if (std::abs(coordinate) > kFar) {
    coordinate = edge == Edge::Wrap || edge == Edge::Mirror ? 0 : std::copysign(kFar, coordinate);
  }
  if (!linear) {
    return {static_cast<std::int64_t>(std::floor(coordinate))};
  }
  const auto fixed = static_cast<std::int64_t>(std::floor((coordinate - 0.5) * kFullWeight + 0.5));
  const std::int64_t index = fixed >> 8;
  const bool is_clamped = edge == Edge::Clamp && static_cast<std::uint64_t>(index) >= size - 1;
  return {index, is_clamped ? 0 : static_cast<unsigned>(fixed & 0xff)};
}

std::optional<std::uint64_t> TextureAxis::texel_at(std::int64_t index) const {
  const auto length = static_cast<std::int64_t>(size);
  if (index >= 0 && index < length) {
    return index;
  }
  if (edge == Edge::Border || length == 0) {
    return std::nullopt;
  }
  if (edge == Edge::Clamp) {
    return index < 0 ? 0 : length - 1;
  }
  const std::int64_t period = edge == Edge::Wrap ? length : 2 * length;
  const std::int64_t wrapped = (index % period + period) % period;
  return wrapped < length ? wrapped : period - 1 - wrapped;
}

Sample sample(const Texture& texture, std::span<const std::uint8_t> memory,
              const TextureFetch& fetch, unsigned lane) {
  return Sampler(texture, memory, fetch, lane).run();
}

}  // namespace gpusim
