#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction.hpp"
#include "trace/text/argument_form.hpp"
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
  /// In place of addresses. Few lines have it, so it is kept apart.
  std::unique_ptr<ArgumentForm> arguments;
  std::optional<LaneExpression> peer;       ///< The rank of the block that the addresses are in.
  std::optional<LaneExpression> condition;  ///< Lanes take part where it is not 0.
  bool commits = false;                     ///< The last wgmma that it executes closes its group.
};

/// The names that a line may use.
struct Names {
  std::vector<std::string> variables;
  /// Registers that were given a name of their own, in order of first use.
  std::vector<std::string> registers;
  NamedMaps maps;
};

constexpr auto kExecutionOptions =
    std::to_array<std::string_view>({"stride", "step", "only", "to", "mask", "lanes",
                                     "repeat count times", "base address addr at addresses"});

/// These came with version 3, so in a list of registers they are still names.
constexpr auto kLaterExecutionOptions =
    std::to_array<std::string_view>({"peer", "if", "mbarrier", "commit"});

/// Takes one of kActions, if the next word is one.
bool take_action(Words& words, ExecutionForm& execution);
/// Takes an argument of the line's action, if it has one and that is next.
bool take_argument(Words& words, const Names& names, ExecutionForm& execution);
/// Takes an address, or an execution's option with its value; false if the next word is neither.
bool take_execution_part(Words& words, Variables variables, ExecutionForm& execution);
/// Takes the rest of a line.
ExecutionForm read_execution(Words& words, const Names& names);

/// Checks the addresses or arguments against what the instruction takes. Throws InputError, with no
/// line.
void check_addresses(ExecutionForm& execution, const Instruction& instruction);
/// The lanes of a set, in an execution by the lanes `active`.
LaneMask lanes_of(const AddressForm& form, LaneMask active, const Instruction& instruction);

}  // namespace gpusim
