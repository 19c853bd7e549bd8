#include "emulate/lower/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "emulate/lower/machine.hpp"
#include "isa/checks.hpp"
#include "isa/instruction.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::ptx {
namespace {

/// The stack pointer, and two that the hardware keeps for itself.
constexpr unsigned kReservedRegisters = 3;
/// The assembler aims for the most registers that still allow full occupancy.
constexpr unsigned kUsualRegisters = 32;

std::vector<Operand> operands_of(const Values& values, const Allocation& allocation) {
  std::vector<Operand> operands;
  unsigned slot = 0;
  for (const Value value :
       std::span(values).first(std::min<std::size_t>(values.size(), kMaxOperands))) {
    const Register number = allocation.registers[value];
    operands.push_back({.first = number, .slot = static_cast<std::uint8_t>(std::min(slot, 2U))});
    slot += number < kFirstUniformRegister ? 1 : 0;
  }
  return operands;
}

std::string text_of(const Instruction& instruction, const MachineOp& op) {
  std::vector<std::string> names;
  for (const auto* operands : {&instruction.destinations, &instruction.sources}) {
    for (const Operand& operand : *operands) {
      names.push_back(register_name(operand.first));
    }
  }
  std::string guard;
  if (op.guard) {
    guard =
        fmt::format("@{}{} ", op.origin->guard.value_or(Guard{}).negated ? "!" : "", names.back());
    names.pop_back();
  }
  return std::string(trim(fmt::format("{}{} {}", guard, instruction.opcode, join(names, ", "))));
}

Instruction instruction_of(const MachineOp& op, const Function& function, bool is_kernel,
                           const Allocation& allocation) {
  Instruction instruction = decode_opcode(is_kernel && op.opcode == "RET" ? "EXIT" : op.opcode);
  instruction.destinations = operands_of(op.results, allocation);
  instruction.sources = operands_of(op.inputs(), allocation);
  instruction.text = text_of(instruction, op);
  instruction.constant_address = op.constant_address;
  if (op.record) {
    instruction.address_sets = std::max<std::uint8_t>(instruction.address_sets, 1);
  }
  if (op.opcode == "DEPBAR" && !op.origin->operands.empty()) {
    instruction.pending_groups =
        static_cast<std::uint8_t>(function.constant(op.origin->operands[0]));
  }
  if (instruction.operation == Operation::Barrier) {
    // A block takes every barrier if a register chooses one. The recorder supplies the one used.
    const Slot number = op.origin->operands[0];
    instruction.barrier.number = static_cast<std::uint8_t>(
        is_constant(number) ? function.constant(number) % kBarrierCount : kBarrierCount - 1);
    instruction.text = instruction.opcode;
  }
  if (op.origin != nullptr) {
    instruction.source_file = op.origin->location.file;
    instruction.source_line = op.origin->location.line;
  }
  return instruction;
}

MachineFunction assemble(const Function& function, const OnChipMemory& memory, unsigned registers) {
  MachineFunction machine = select_instructions(function, memory);
  simplify(machine);
  unroll_loops(function, machine);
  simplify(machine);
  std::ranges::for_each(machine.blocks, widen_accesses);
  schedule(machine, registers - std::min(registers, kReservedRegisters));
  return machine;
}

/// The most general registers that are live from one block to the next.
unsigned most_carried_values(const MachineFunction& machine) {
  std::ptrdiff_t most = 0;
  for (const std::set<Value>& live : live_after_blocks(machine)) {
    most = std::max(most, std::ranges::count_if(live, [&](Value value) {
                      return machine.files[value] == RegisterFile::General;
                    }));
  }
  return static_cast<unsigned>(most);
}

}  // namespace

LoweredProgram lower(const Program& program, const OnChipMemory& memory,
                     std::optional<unsigned> registers) {
  LoweredProgram lowered{.code = {.source_files = program.files}};
  std::vector<Instruction>& instructions = lowered.code.instructions;
  for (const Function& function : program.functions) {
    MachineFunction machine = assemble(function, memory, registers.value_or(kUsualRegisters));
    const unsigned carried = most_carried_values(machine);
    const Allocation allocation = allocate_registers(machine);
    const unsigned least = std::max(
        carried, allocation.general_registers - std::min(allocation.general_registers, kLeastRoom));
    lowered.registers =
        std::max(lowered.registers, allocation.general_registers + kReservedRegisters);
    lowered.least_registers = std::max(lowered.least_registers, least + kReservedRegisters);
    auto& blocks = lowered.blocks.emplace_back(function.blocks.size());
    for (const MachineBlock& block : machine.blocks) {
      const auto first = static_cast<std::uint32_t>(instructions.size());
      LoweredBlock result{block.copies, first, first};
      for (const MachineOp& op : block.ops) {
        instructions.push_back(
            instruction_of(op, function, lowered.blocks.size() == 1, allocation));
        instructions.back().pc = result.end * kInstructionBytes;
        if (op.record) {
          result.accesses.push_back({result.end, *op.record, op.merges_lanes});
        }
        ++result.end;
      }
      blocks[block.source].push_back(std::move(result));
    }
  }
  return lowered;
}

}  // namespace gpusim::ptx
