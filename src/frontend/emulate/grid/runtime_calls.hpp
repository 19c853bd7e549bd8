// The functions that the CUDA runtime gives a kernel: printf, assert, malloc and free.
#pragma once

#include "emulate/grid/block_state.hpp"

namespace gpusim::ptx {

/// Builtin::None if the runtime has no such function.
Builtin builtin_named(std::string_view name);

/// One thread's call.
struct RuntimeCall {
  Builtin function = Builtin::None;
  unsigned warp = 0;
  unsigned lane = 0;
  LaneMask lanes = 0;  ///< All that make the call.
  Location location;
  std::array<Word, 4> arguments{};
  ReadMemory read;
};

/// Returns the function's result. Throws Fault or OutOfTurn.
Word call_runtime(const RuntimeCall& call, BlockState& block);

}  // namespace gpusim::ptx
