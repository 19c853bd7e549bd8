#pragma once

#include <string>
#include <vector>

#include "emulate/program.hpp"

namespace gpusim::ptx {

/// The machine instructions for one of PTX, on the usual path through them.
struct Recipe {
  struct Step {
    std::string opcode;
    bool on_side = false;  ///< It does not wait for the step before, though the next waits for it.
  };

  std::vector<Step> steps;
  bool for_each_half = false;  ///< The halves of a 64-bit value are worked on apart.
};

/// `wide` is whether it works on 64 bits of integers, and `by_constant` whether its last operand is
/// known.
Recipe recipe_for(const Op& op, bool wide, bool by_constant);

/// The opcode of an access of `bytes` to `space`, which is None for a generic one.
std::string access_opcode(const Op& op, unsigned bytes, bool returns_value);

}  // namespace gpusim::ptx
