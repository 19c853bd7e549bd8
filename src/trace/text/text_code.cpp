#include "trace/text/text_code.hpp"

#include <algorithm>

#include "trace/native/record_codec.hpp"

namespace gpusim {
namespace {

constexpr std::uint32_t kImpliedRegisterCount = 32;
/// Beyond this many lines, a warp's equal lines share an instruction wherever they stand.
constexpr std::uint32_t kDistinctLines = 256;
constexpr std::size_t kMostSelections = std::size_t{1} << 16;

bool reads_memory(Operation operation) {
  return operation == Operation::Load || operation == Operation::Atomic ||
         operation == Operation::MatrixLoad;
}

bool computes(Operation operation) {
  return operation == Operation::Compute || operation == Operation::Shuffle;
}

bool writes_memory(Operation operation) {
  return operation == Operation::Store || operation == Operation::Atomic ||
         operation == Operation::Reduction || operation == Operation::MatrixStore ||
         operation == Operation::AsyncStore;
}

/// The registers of `count` results that end just before number `end`.
std::vector<Operand> result_registers(std::uint32_t end, std::uint32_t count) {
  std::vector<Operand> operands;
  for (std::uint32_t result = end - count; result < end; ++result) {
    const auto number =
        static_cast<Register>(kFirstImpliedRegister + result % kImpliedRegisterCount);
    if (operands.empty() || number == kFirstImpliedRegister) {
      operands.push_back({number, 0, static_cast<std::uint8_t>(operands.size())});
    }
    ++operands.back().count;
  }
  return operands;
}

}  // namespace

void TextCode::select(const std::string& selection) {
  const Progress common = by_selection_[""];
  if (by_selection_.size() > kMostSelections) {
    by_selection_ = {{"", common}};
  }
  progress_ = &by_selection_.try_emplace(selection, common).first->second;
}

void TextCode::add(InstructionLine line, Statement& statement) {
  Instruction& instruction = line.instruction;
  if (!line.names_registers) {
    imply_registers(instruction, line.dependent);
  }
  const auto pc = line.has_pc ? std::optional(instruction.pc) : std::nullopt;
  statement.count = 1;
  statement.last_time = intern(instruction, pc, statement.line);
  statement.first = statement.last_time;
  // Repeats that wrote the same register would wait for each other, so only the last one does.
  if (statement.execution.repeats.value_or(1) > 1 && !line.names_registers && !line.dependent) {
    instruction.destinations.clear();
    statement.first =
        intern(instruction, code_.instructions[statement.last_time].pc, statement.line);
  }
  progress_->lines = std::min(progress_->lines + 1, kDistinctLines);
}

void TextCode::imply_registers(Instruction& instruction, bool dependent) {
  Progress& progress = *progress_;
  const Operation operation = instruction.operation;
  const std::uint32_t latest = std::min(progress.results, 1U);
  std::uint32_t awaited = dependent ? latest : 0;
  if (computes(operation) || writes_memory(operation) || operation == Operation::WarpgroupMma) {
    awaited = std::max({awaited, progress.unused_loads, writes_memory(operation) ? latest : 0});
    progress.unused_loads = 0;
  }
  implied_dependences_ =
      implied_dependences_ || (!dependent && (awaited > 0 || reads_memory(operation)));
  instruction.sources = result_registers(progress.results, awaited);
  if (computes(operation) || reads_memory(operation)) {
    instruction.destinations = result_registers(++progress.results, 1);
    if (dependent) {
      instruction.sources.push_back({instruction.destinations.front().first, 1, 2});
    }
  }
  if (reads_memory(operation)) {
    progress.unused_loads = std::min(progress.unused_loads + 1, kImpliedRegisterCount);
  }
}

std::uint32_t TextCode::intern(Instruction instruction, std::optional<std::uint32_t> pc,
                               std::uint64_t line) {
  instruction.pc = pc.value_or(~0U);
  const auto next_place = static_cast<std::uint32_t>(code_.instructions.size());
  const auto [entry, is_new] = places_.try_emplace(
      {progress_->lines, encode_record(KernelCode{{instruction}, {}})}, next_place);
  if (is_new) {
    instruction.pc = pc ? *pc : std::exchange(next_pc_, next_pc_ + kInstructionBytes);
    if (instruction.source_line == 0) {
      instruction.source_line = static_cast<std::uint32_t>(line);
    }
    code_.instructions.push_back(std::move(instruction));
  }
  return entry->second;
}

}  // namespace gpusim
