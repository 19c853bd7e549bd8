#pragma once

#include <span>

#include "emulate/grid/block_state.hpp"
#include "emulate/machine/image.hpp"

namespace gpusim::ptx {

/// What a warp of machine code needs of its kernel and its block.
struct MachineLaunch {
  const capture::Listing& listing;
  std::span<const sass::Op> ops;
  const KernelCode& code;  ///< As the trace has it.
  const Image& image;
  unsigned uniform_registers = 0;  ///< How many the code may write.
  BlockState& block;

  Memory& memory = block.grid.memory;
  const Geometry& geometry = block.grid.geometry;
  /// The address of the first byte of BlockState::shared().
  const Address shared_start = image.shared_range(geometry.dynamic_shared_bytes).start;

  Location location_of(std::uint32_t place) const {
    const Instruction& instruction = code.instructions[std::min(place, listing.size() - 1)];
    return instruction.source_line == 0
               ? Location{kNoSourceFile, instruction.pc}
               : Location{instruction.source_file, instruction.source_line};
  }
};

}  // namespace gpusim::ptx
