#pragma once

#include <cstdint>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "isa/instruction.hpp"
#include "trace/import/tokens.hpp"

/// Rebuilds static instructions from the little that an Accel-Sim trace says of them.
namespace gpusim {

/// The fields of a line from its destinations to its memory width.
struct AccelSimFields {
  Instruction instruction;
  bool has_addresses = false;
  /// A tensor-map or bulk copy, whose address part has a layout of its own.
  bool is_bulk_copy = false;
};

AccelSimFields read_accel_sim_fields(Tokens& tokens);

/// Whether the opcode's first operand can be a predicate, which puts its result among the sources.
bool lists_result_as_source(const Instruction& instruction);

/// Gives a barrier or a wait what the line's immediate says of it. A barrier for part of a block
/// has lost its number, and could deadlock under a wrong one: it becomes a plain instruction.
void apply_immediate(Instruction& instruction, std::uint64_t immediate, const KernelInfo& info);

/// Makes a branch, an exit or a selection wait for the comparison before it, unless the trace
/// names predicates itself.
void restore_predicates(std::vector<Instruction>& code);

}  // namespace gpusim
