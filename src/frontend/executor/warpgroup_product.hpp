#pragma once

#include <functional>

#include "executor/warp.hpp"
#include "isa/arguments.hpp"
#include "isa/matrix_descriptor.hpp"

namespace gpusim::sass {

/// Gives the row of a core matrix at an offset in shared memory.
using SharedRows = std::function<const std::uint8_t*(std::uint32_t offset)>;

/// Computes the 16 rows of a wgmma that belong to the block's warp of that number.
void multiply_in_warpgroup(const Op& op, Warp& warp, const WarpgroupMma& descriptors,
                           unsigned warp_number, const SharedRows& shared);

}  // namespace gpusim::sass
