#pragma once

#include <vector>

#include "emulate/link/decoder.hpp"

namespace gpusim::ptx {

/// Cuts a function into basic blocks and ranks the edges between them. As the assembler would, it
/// replaces short branches by guards.
std::vector<BasicBlock> basic_blocks(Listing listing);

/// Drops the blocks that cannot be reached, and orders and ranks the rest: each comes after all
/// that lead to it, but for loops, whose blocks stay together.
std::vector<BasicBlock> laid_out(std::vector<BasicBlock> blocks);

}  // namespace gpusim::ptx
