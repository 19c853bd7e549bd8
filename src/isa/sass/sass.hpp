// Reads the text of one SASS instruction, as nvdisasm prints it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/opcodes.hpp"

namespace gpusim::capture {

struct SassInstruction {
  Instruction instruction;
  /// It may have no effect: it has a guard, or it is a wait that can fail.
  bool conditional = false;
  /// The bank of a constant operand whose offset comes from a register.
  std::optional<std::uint32_t> indexed_bank;
  /// The labels that it names, such as a branch's targets.
  std::vector<std::string> labels;
};

/// `text` is like "@P0 LDG.E R3, desc[UR4][R2.64]", without the semicolon.
SassInstruction parse_sass(std::string_view text);

/// From the second 64-bit word of an instruction's encoding.
ControlFields decode_control_fields(std::uint64_t word);

}  // namespace gpusim::capture
