#pragma once

#include <string>
#include <vector>

#include "isa/instruction.hpp"
#include "trace/text/execution_form.hpp"

namespace gpusim {

struct InstructionLine {
  Instruction instruction;
  ExecutionForm execution;
  bool names_registers = false;
  bool dependent = false;
  bool has_pc = false;
};

/// Registers with names of their own are numbered from here, and those that carry the default
/// dependences from the end of them.
constexpr Register kFirstNamedRegister = 128;
constexpr Register kFirstImpliedRegister = 192;

bool starts_instruction(Words words);
/// Whether the word could be taken for an option where a line has an address or a number.
bool is_instruction_option(std::string_view word);
/// Reads an instruction with all that its execution needs.
InstructionLine read_executed_line(Words& words, Names& names);
/// Reads a line that says what an instruction is and nothing of how it is executed.
InstructionLine read_definition_line(Words& words, Names& names);

}  // namespace gpusim
