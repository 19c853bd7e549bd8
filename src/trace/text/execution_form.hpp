#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction.hpp"
#include "trace/text/expression.hpp"
#include "trace/text/words.hpp"

namespace gpusim {

/// One set of addresses as written: a base with a stride, or a list.
struct AddressForm {
  std::optional<LaneExpression> base;
  std::vector<Address> list;
  std::optional<Address> stride;
  Address step = 0;              ///< Added at each repeat.
  std::optional<LaneMask> only;  ///< Narrows the instruction's mask, for this set alone.
};

/// What a line says about executing an instruction, as opposed to the instruction itself.
struct ExecutionForm {
  std::vector<AddressForm> addresses;
  std::optional<LaneMask> mask;
  std::optional<std::uint64_t> repeats;
};

constexpr auto kExecutionOptions =
    std::to_array<std::string_view>({"stride", "step", "only", "to", "mask", "lanes",
                                     "repeat count times", "base address addr at addresses"});

using Variables = std::span<const std::string>;

/// Takes an address, or one of kExecutionOptions with its value; false if the next word is neither.
bool take_execution_part(Words& words, Variables variables, ExecutionForm& execution);
/// Takes the rest of a line.
ExecutionForm read_execution(Words& words, Variables variables);

/// Checks the addresses against what the instruction takes. Throws InputError, with no line.
void check_addresses(ExecutionForm& execution, const Instruction& instruction);

}  // namespace gpusim
