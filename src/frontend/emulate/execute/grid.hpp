#pragma once

#include <functional>

#include "emulate/execute/warp.hpp"

namespace gpusim::ptx {

/// Whether a warp may have to wait for another. If not, each runs to its end in turn.
bool warps_take_turns(const Program& program);

/// Runs the blocks in order, telling `on_block` how many are done. Returns how many warp
/// instructions of PTX that took. Throws InputError.
Word run_grid(Launch& launch, const std::function<void(Word)>& on_block);

}  // namespace gpusim::ptx
