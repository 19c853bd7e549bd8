#pragma once

#include <string>
#include <vector>

#include "emulate/program.hpp"

namespace gpusim::ptx {

/// The machine instructions for one PTX instruction, leaving out any slow path.
struct Expansion {
  struct Step {
    std::string opcode;
    bool parallel = false;  ///< It does not wait for the step before, though the next waits for it.
  };

  std::vector<Step> steps;
  bool for_each_half = false;  ///< The halves of a 64-bit value are computed separately.
};

/// `wide` is whether it works on 64 bits of integers, and `by_constant` whether its last operand is
/// known.
Expansion expansion_of(const Op& op, bool wide, bool by_constant);

/// The opcode of an access of `bytes` in each lane.
std::string access_opcode(const Op& op, unsigned bytes, bool returns_value);

}  // namespace gpusim::ptx
