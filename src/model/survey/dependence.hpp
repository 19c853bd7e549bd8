#pragma once

#include <span>

#include "isa/instruction.hpp"

namespace gpusim {

inline bool is_global_access(const Instruction& instruction) {
  return instruction.space == Space::Global || instruction.space == Space::Texture;
}

/// Whether a loop's code shows that an iteration needs the one before it: it chases pointers,
/// stores a running value, or steps a state in shared memory. A sum that is used only after the
/// loop does not count, as it can be split. The body is read straight through, without its
/// branches, and what passes through global memory is not seen.
bool has_recurrence(std::span<const Instruction> body);

}  // namespace gpusim
