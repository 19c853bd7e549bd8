#include "trace/import/accel_sim_code.hpp"

#include <algorithm>
#include <optional>

#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/import/accel_sim_header.hpp"

namespace gpusim {
namespace {

constexpr unsigned kMostRegisters = 8;
constexpr Register kZeroRegister = 255;

using Registers = std::vector<Register>;

bool starts_with_any(std::string_view opcode, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return opcode.starts_with(prefix); });
}

Registers read_registers(Tokens& tokens, const char* count_name) {
  Registers registers;
  for (unsigned left = tokens.decimal(count_name, kMostRegisters); left > 0; --left) {
    const Tokens before = tokens;
    const std::string_view name = tokens.word("a register");
    if (const auto number = parse_register(name)) {
      registers.push_back(*number);
    } else if (name == "R255" || name == "RZ") {
      registers.push_back(kZeroRegister);  // It keeps its slot.
    } else if (!starts_with_any(name, {"UR", "P7", "UP7", "PT", "UPT"})) {
      before.expected("a register");
    }
  }
  return registers;
}

void add_operand(std::vector<Operand>& operands, Register first, unsigned span, unsigned slot) {
  if (first > kZeroRegister) {
    operands.push_back({.first = first});
  } else if (first < kZeroRegister) {
    const auto count = static_cast<std::uint8_t>(std::min<unsigned>(span, kZeroRegister - first));
    operands.push_back({first, count, static_cast<std::uint8_t>(slot)});
  }
}

void set_operands(Instruction& instruction, Registers destinations, Registers sources) {
  if (destinations.empty() && !sources.empty() && lists_result_as_source(instruction)) {
    destinations.push_back(sources.front());
    sources.erase(sources.begin());
  }
  const RegisterSpans spans = register_spans(instruction.opcode);
  for (const Register first : destinations) {
    add_operand(instruction.destinations, first, spans.destination, 0);
  }
  unsigned slot = 0;
  for (const Register first : sources) {
    // Descriptors and immediates are not listed, but an accumulator is always operand c.
    const bool accumulates = spans.sources[2] > 1 && instruction.space == Space::None &&
                             !destinations.empty() && first == destinations.front() &&
                             first == sources.back() && instruction.unit != Unit::Double;
    const unsigned place =
        accumulates && (slot > 0 || sources.size() == 1) ? 2 : std::min(slot, 2U);
    add_operand(instruction.sources, first, spans.sources[place], place);
    slot += first <= kZeroRegister ? 1 : 0;
  }
}

bool is_predicate(const Operand& operand) {
  return operand.first >= kFirstPredicate;
}

bool sets_predicate(const Instruction& instruction) {
  return instruction.destinations.empty() &&
         starts_with_any(instruction.opcode, {"ISETP", "FSETP", "DSETP", "HSETP2", "PSETP", "PLOP3",
                                              "LOP3", "FCHK", "R2P"});
}

bool ends_basic_block(const Instruction& instruction) {
  return instruction.operation == Operation::Branch || instruction.operation == Operation::Exit;
}

}  // namespace

AccelSimFields read_accel_sim_fields(Tokens& tokens) {
  const Registers destinations = read_registers(tokens, "a count of destinations");
  if (!tokens.empty() && (tokens.rest().front() < 'A' || tokens.rest().front() > 'Z')) {
    tokens.expected("an opcode");
  }
  std::string_view opcode = tokens.word("an opcode");
  const Registers sources = read_registers(tokens, "a count of sources");
  std::optional<bool> commits;
  if (mnemonic_of(opcode).ends_with("GMMA") && split_words(tokens.rest()).size() > 1) {
    commits = tokens.decimal("a commit flag", 1) == 1;
  }
  const bool is_bulk_copy =
      starts_with_any(opcode, {"UTMALDG", "UTMASTG", "UTMAPF", "UTMAREDG", "UBLK"});
  if (const std::size_t mark = opcode.find(kStandInMark); mark != std::string_view::npos) {
    opcode.remove_prefix(mark + kStandInMark.size());
  }

  const unsigned width = tokens.decimal("a memory width");
  const auto general_sources = static_cast<unsigned>(
      std::ranges::count_if(sources, [](Register each) { return each <= kZeroRegister; }));
  AccelSimFields fields{decode_opcode(opcode), width,   width > 0,
                        is_bulk_copy,          commits, general_sources};
  Instruction& instruction = fields.instruction;
  if (!instruction.opcode_known && fields.has_addresses) {
    instruction.operation = destinations.empty() ? Operation::Store : Operation::Load;
    instruction.space = Space::Global;
    instruction.bytes = decode_opcode("LD." + instruction.opcode).bytes;
  }
  const bool keeps_addresses = fields.has_addresses && accesses_memory(instruction.operation);
  instruction.address_sets =
      keeps_addresses ? std::max<std::uint8_t>(instruction.address_sets, 1) : 0;
  set_operands(instruction, destinations, sources);
  return fields;
}

bool names_register(const std::vector<Operand>& operands) {
  return !std::ranges::all_of(operands, is_predicate);
}

bool lists_result_as_source(const Instruction& instruction) {
  return instruction.operation == Operation::Shuffle ||
         instruction.operation == Operation::Atomic || instruction.opcode.starts_with("LOP3");
}

void apply_immediates(Instruction& instruction, Immediates immediates, const KernelInfo& info) {
  const std::uint64_t immediate = immediates.first;
  if (instruction.operation == Operation::ResizeRegisters) {
    instruction.registers = static_cast<std::uint16_t>(std::min<std::uint64_t>(immediate, 256));
  }
  if (instruction.operation == Operation::WaitGroup ||
      instruction.operation == Operation::WaitForMma) {
    instruction.pending_groups = static_cast<std::uint8_t>(std::min<std::uint64_t>(immediate, 255));
  }
  if (instruction.operation != Operation::Barrier) {
    return;
  }
  // A lone immediate is a count of threads if the barrier has one, or else its number. A source
  // is a count whose value the line lacks.
  const bool is_number = immediate < kBarrierCount;
  if (is_number && immediates.second > 0 && immediates.second <= kMaxBlockThreads) {
    instruction.barrier.number = static_cast<std::uint8_t>(immediate);
    instruction.barrier.threads = static_cast<std::uint32_t>(immediates.second);
  } else if (instruction.barrier.waits && !names_register(instruction.sources) &&
             (is_number || immediate >= info.block.volume())) {
    instruction.barrier.number = is_number ? static_cast<std::uint8_t>(immediate) : 0;
  } else {
    instruction.operation = Operation::Compute;
  }
}

void restore_predicates(std::vector<Instruction>& code) {
  std::vector<Instruction*> by_pc;
  for (Instruction& instruction : code) {
    if (std::ranges::any_of(instruction.destinations, is_predicate)) {
      return;
    }
    by_pc.push_back(&instruction);
  }
  std::ranges::stable_sort(by_pc, {}, &Instruction::pc);
  unsigned comparisons = 0;
  std::optional<Operand> latest;
  for (Instruction* instruction : by_pc) {
    if (sets_predicate(*instruction)) {
      latest = {static_cast<Register>(kFirstPredicate + comparisons++ % kPredicateCount)};
      instruction->destinations.push_back(*latest);
    } else if (latest && (ends_basic_block(*instruction) ||
                          starts_with_any(instruction->opcode, {"SEL", "FSEL", "VOTE"}))) {
      instruction->sources.push_back(*latest);
    }
  }
}

}  // namespace gpusim
