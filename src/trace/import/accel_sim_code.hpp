#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "trace/import/tokens.hpp"

/// Rebuilds static instructions from the little that an Accel-Sim trace says of them.
namespace gpusim {

/// The fields of a line from its destinations to its memory width.
struct AccelSimFields {
  Instruction instruction;
  unsigned width = 0;
  bool has_addresses = false;
  /// A tensor-map or bulk copy, whose address part has a layout of its own.
  bool is_bulk_copy = false;
  std::optional<bool> commits;   ///< A wgmma's flag.
  unsigned general_sources = 0;  ///< With the zero register.
};

AccelSimFields read_accel_sim_fields(Tokens& tokens);

/// Whether the opcode's first operand can be a predicate, which puts its result among the sources.
bool lists_result_as_source(const Instruction& instruction);

/// Older tracers give only an instruction's last immediate, as `first`.
struct Immediates {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

/// Gives a barrier, a wait or setmaxnreg what the line's immediates say of it. A barrier for part
/// of a block that has lost its number could deadlock under a wrong one: it becomes a plain
/// instruction.
void apply_immediates(Instruction& instruction, Immediates immediates, const KernelInfo& info);

/// Makes a branch, an exit or a selection wait for the comparison before it, unless the trace
/// names predicates itself.
void restore_predicates(std::vector<Instruction>& code);

/// Whether any of them is not a predicate.
bool names_register(const std::vector<Operand>& operands);

}  // namespace gpusim
