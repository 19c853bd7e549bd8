#pragma once

#include <span>

#include "executor/op.hpp"
#include "isa/instruction.hpp"

namespace gpusim::ptx {

/// Whether it asks if an mbarrier's phase has ended.
inline bool is_look(const sass::Op& op) {
  return op.has("PHASECHK");
}

/// Whether the code after the look at `place` changes nothing but registers for as long as every
/// look fails.
bool only_spins(std::span<const sass::Op> ops, const KernelCode& code, std::uint32_t place);

}  // namespace gpusim::ptx
