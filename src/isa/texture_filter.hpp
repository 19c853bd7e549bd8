// Turns stored texels into what a fetch returns, with a GPU's arithmetic.
#pragma once

#include <array>
#include <span>

#include "isa/texture.hpp"

namespace gpusim {

/// The weights of all the texels of a fetch add up to this.
constexpr unsigned kFullWeight = 256;
/// Two slices of each of two levels.
constexpr unsigned kMostQuads = 4;

/// Two by two texels of one slice, row after row, as they are stored.
struct TexelQuad {
  std::array<Texel, 4> texels{};
  std::array<unsigned, 4> weights{};
};

/// Shares `total` among a quad, given the fractions of its coordinates in 256ths.
std::array<unsigned, 4> quad_weights(unsigned total, unsigned across, unsigned down);
/// With `scaled`, integers become floats from -1 or 0 to 1.
Texel convert_texel(const Texture& texture, const Texel& stored, bool scaled);
/// The weighted sum, as floats.
Texel blend_texels(const Texture& texture, std::span<const TexelQuad> quads);
/// A border colour in the texture's format. Unless it gives floats, the bits are taken as integers.
Texel stored_border(const Texture& texture, const std::array<float, 4>& colour);

}  // namespace gpusim
