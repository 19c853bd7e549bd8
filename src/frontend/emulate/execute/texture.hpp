#pragma once

#include "emulate/execute/context.hpp"
#include "isa/texture_fetch.hpp"

namespace gpusim::ptx {

/// Carries out a warp's access to textures or surfaces, and records its addresses. It changes
/// nothing in the memory but the bytes that a surface store writes. Throws Fault.
Texels access_textures(BlockState& block, unsigned warp, Location location,
                       const TextureFetch& fetch, AccessRecord& record);

}  // namespace gpusim::ptx
