#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "emulate/lower/facts.hpp"

namespace gpusim::ptx {

/// One machine instruction, or two for 64 bits, that also does the work of an operand's producer.
/// The producer goes once nothing else reads its result.
struct Fusion {
  std::string_view opcode;
  std::vector<Slot> operands;
  std::string_view upper_opcode;
};

std::optional<Fusion> fuse(const Op& op, std::uint32_t block, const Facts& facts);

/// Looks through a negation or an absolute value, which floating-point units apply for nothing.
Slot without_sign_change(Slot slot, const Facts& facts);

/// Moves constants that were added to an address's base into its offset.
AddressOperand with_folded_offset(AddressOperand address, std::uint32_t block, const Facts& facts);

}  // namespace gpusim::ptx
