// Fetches from texture objects of one and two dimensions.

#include <algorithm>
#include <cmath>

#include "emulate/execute/semantics.hpp"
#include "isa/texture_layout.hpp"

namespace gpusim::ptx {
namespace {

constexpr unsigned kChannels = 4;
using Texel = std::array<Word, kChannels>;

/// Nothing for the border, which reads as zero.
std::optional<Word> within(Texture::Edge edge, double coordinate, Word size) {
  const auto length = static_cast<double>(size);
  const auto wrapped = [coordinate](double period) {
    return coordinate - period * std::floor(coordinate / period);
  };
  if (edge == Texture::Edge::Border && !(coordinate >= 0 && coordinate < length)) {
    return std::nullopt;
  }
  if (edge == Texture::Edge::Wrap) {
    coordinate = wrapped(length);
  } else if (edge == Texture::Edge::Mirror) {
    coordinate = std::min(wrapped(2 * length), 2 * length - 1 - wrapped(2 * length));
  }
  return static_cast<Word>(std::isnan(coordinate) ? 0 : std::clamp(coordinate, 0.0, length - 1));
}

/// Reads the texels of one lane's fetch.
class Sampler {
 public:
  Sampler(const Texture& texture, Texture::Edge edge, Type result)
      : texture_(texture), edge_(edge), result_(result) {}

  /// Of the first texel read; a trace has one address for a fetch.
  std::optional<Address> address() const { return address_; }

  Texel at(double x, double y) {
    const std::optional<Word> column = within(edge_, x, texture_.width);
    const std::optional<Word> row = texture_.height == 0 ? 0 : within(edge_, y, texture_.height);
    Texel texel{};
    if (!column || !row) {
      return texel;
    }
    const unsigned bytes = texture_.type.bytes();
    const Word in_row = *column * texture_.channels * bytes;
    const Word offset = *row * texture_.width * texture_.channels * bytes + in_row;
    for (unsigned channel = 0; channel < texture_.channels; ++channel) {
      texel[channel] =
          convert(load_word(&texture_.texels->bytes()[offset + channel * bytes], bytes));
    }
    if (!address_) {
      address_ =
          texture_.texels->start + (texture_.height == 0 ? in_row : tiled_offset(in_row, *row));
    }
    return texel;
  }

  Texel between(double x, double y) {
    // The hardware keeps 8 bits of each weight.
    const auto weight = [](double place, unsigned step) {
      const double fraction = std::round((place - std::floor(place)) * 256) / 256;
      return step == 0 ? 1 - fraction : fraction;
    };
    std::array<double, kChannels> sums{};
    for (unsigned corner = 0; corner < 4; ++corner) {
      const unsigned right = corner % 2;
      const unsigned down = corner / 2;
      const Texel texel = at(std::floor(x) + right, std::floor(y) + down);
      for (unsigned channel = 0; channel < kChannels; ++channel) {
        sums[channel] += weight(x, right) * weight(y, down) * to_double(result_, texel[channel]);
      }
    }
    Texel blend{};
    std::ranges::transform(sums, blend.begin(), [&](double sum) { return to_float(result_, sum); });
    return blend;
  }

 private:
  /// Integers that are fetched as floats are scaled to 1, as by cudaReadModeNormalizedFloat.
  Word convert(Word stored) const {
    const Type type = texture_.type;
    if (!result_.is_float()) {
      return type.extend(stored);
    }
    const double scale = type.is_float() ? 1 : static_cast<double>(type.largest());
    return to_float(result_, to_double(type, stored) / scale);
  }

  const Texture& texture_;
  Texture::Edge edge_;
  Type result_;
  std::optional<Address> address_;
};

const Texture& texture_of(const Op& op, const Context& context, unsigned lane) {
  const Word place = context.read(op.operands[0])[lane] - 1;
  if (place >= context.memory.textures.size()) {
    throw Fault(lane,
                "fetches from something that is not a texture; pass one as 'texture:float[N]'");
  }
  const Texture& texture = context.memory.textures[place];
  if ((texture.height == 0) != (op.operands.size() == 2)) {
    throw Fault(lane,
                "fetches from '" + texture.texels->name + "' with the wrong number of coordinates");
  }
  return texture;
}

void fetch(const Op& op, Context& context) {
  AccessRecord& record = context.records[op.access];
  const bool by_index = !op.source_type.is_float();
  for (const unsigned lane : SetBits(context.mask)) {
    const Texture& texture = texture_of(op, context, lane);
    const auto coordinate = [&](Slot slot, Word size) {
      const double scale = texture.normalized && !by_index ? static_cast<double>(size) : 1;
      return scale * to_double(op.source_type, context.read(slot)[lane]);
    };
    const double x = coordinate(op.operands[1], texture.width);
    const double y = coordinate(op.operands.back(), texture.height);
    Sampler sampler(texture, by_index ? Texture::Edge::Border : texture.edge, op.type);
    const Texel texel = texture.linear && !by_index && op.type.is_float()
                            ? sampler.between(x - 0.5, y - 0.5)
                            : sampler.at(std::floor(x), std::floor(y));
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      context.registers[op.results[channel]][lane] = texel[channel];
    }
    record.mask |= sampler.address() ? 1U << lane : 0;
    record.addresses[lane] = sampler.address().value_or(0);
    record.bytes = texture.channels * texture.type.bytes();
  }
}

}  // namespace

bool bind_texture(Op& op, Opcode& opcode) {
  op.role = Role::Access;
  op.space = Space::Texture;
  const std::optional<unsigned> rank = opcode.take_one_of("1d 2d");
  return rank && opcode.take("v4") && opcode.understood() && use(op, fetch, kChannels, 2 + *rank);
}

}  // namespace gpusim::ptx
