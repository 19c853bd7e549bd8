#pragma once

#include <string_view>

#include "isa/instruction.hpp"

namespace gpusim {

/// What a mnemonic, the part of an opcode before its first dot, says by itself.
struct Mnemonic {
  Unit unit = Unit::Integer;
  Operation operation = Operation::Compute;
  Space space = Space::None;
};

/// Knows SASS from Kepler to Hopper, and some of Blackwell. Null for any other name.
const Mnemonic* find_mnemonic(std::string_view name);

}  // namespace gpusim
