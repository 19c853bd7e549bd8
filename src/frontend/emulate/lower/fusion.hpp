#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "emulate/lower/data_flow.hpp"

namespace gpusim::ptx {

/// One machine instruction, or two for 64 bits, that also does the work of an operand's producer.
/// The producer is removed once nothing else reads its result.
struct Fusion {
  std::string_view opcode;
  std::vector<Slot> operands;
  std::string_view upper_opcode;
};

std::optional<Fusion> fuse(const Op& op, std::uint32_t block, const DataFlow& flow);

/// Looks through a negation or an absolute value, which floating-point units apply at no cost.
Slot without_sign_change(Slot slot, const DataFlow& flow);

/// Moves constants that were added to an address's base into its offset.
AddressOperand with_folded_offset(AddressOperand address, std::uint32_t block,
                                  const DataFlow& flow);

}  // namespace gpusim::ptx
