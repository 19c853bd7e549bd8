// Hopper's fixed layouts: a TMA tile in the banks, and wgmma's accumulator in the registers.
#pragma once

#include <string>

#include "explain/warp_access.hpp"
#include "gpusim/explain.hpp"

namespace gpusim::explain {

/// Throws InputError unless it is 0, 32, 64 or 128.
void check_swizzle(unsigned swizzle_bytes);
/// What the swizzle does to an address, in a sentence.
std::string describe_swizzle(unsigned swizzle_bytes);

/// explain_tile() for the playground, which has no Config.
LayoutExplanation lay_out_tile(const TileQuestion& question, const Hardware& hardware);

/// Like explanation_as_article() and explanations_as_svg().
std::string layout_as_article(const LayoutExplanation& layout);
std::string layout_as_svg(const LayoutExplanation& layout, std::string_view style);

}  // namespace gpusim::explain
