#include "isa/sass/sass.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "base/text.hpp"

namespace gpusim::capture {
namespace {

using Operands = std::vector<std::string_view>;

constexpr std::string_view kWithoutResult =
    "BAR BRA BRX BRXU JMP JMX JMXU CALL RET EXIT KILL BREAK BSSY BSYNC WARPSYNC YIELD NANOSLEEP "
    "R2B SETCTAID SETLMEMBASE USETSHMSZ";
constexpr std::string_view kWithPredicateThenRegister =
    "LOP LOP3 ULOP ULOP3 SHFL ATOM ATOMG ATOMS MATCH LD LDG SUATOM SULD R2UR QSPC ELECT";
constexpr std::string_view kTextureFetches = "TEX TLD TLD4 TXD TXQ TMML";
/// In the brackets of these, a register is the first of as many as register_spans() says.
constexpr std::string_view kWithRegisterRuns =
    "UTMALDG UTMASTG UTMAREDG UTMAPF UTMACCTL UBLKCP UBLKRED UBLKPF";
/// A predicate among the sources of these works as a second guard.
constexpr std::string_view kGuardedByOperand = "BRA BRX JMP JMX CALL RET EXIT LD LDG";

/// "R4" for "-|R4|.reuse".
std::string_view bare_name(std::string_view operand) {
  operand.remove_prefix(std::min(operand.find_first_not_of("-~!|"), operand.size()));
  return operand.substr(0, operand.find_first_of(".| "));
}

bool is_predicate(std::string_view operand) {
  std::string_view name = bare_name(operand);
  name.remove_prefix(name.starts_with('U') ? 1 : 0);
  return name.size() == 2 && name[0] == 'P' &&
         (is_digit(name[1]) || name[1] == 'T' || name[1] == 'R');
}

bool is_always_true(std::string_view predicate) {
  return predicate == "PT" || predicate == "UPT";
}

bool is_register(std::string_view operand) {
  const std::string_view name = bare_name(operand);
  return name == "RZ" || name == "URZ" || parse_register(name).has_value();
}

void add_register(std::vector<Operand>& operands, std::string_view text, unsigned count,
                  unsigned slot) {
  const std::string_view name = bare_name(text);
  if (name == "PR" || name == "UPR") {
    operands.push_back({name == "PR" ? kFirstPredicate : kFirstUniformPredicate, kPredicateCount});
    return;
  }
  const std::optional<Register> first = parse_register(name);
  if (!first) {
    return;
  }
  const unsigned file_end =
      *first < kFirstUniformRegister ? kFirstUniformRegister - 1 : kFirstPredicate - 1;
  const unsigned span = is_predicate(name) ? 1 : std::min(count, file_end - *first);
  operands.push_back({.first = *first,
                      .count = static_cast<std::uint8_t>(span),
                      .slot = static_cast<std::uint8_t>(slot),
                      .reuse = text.find(".reuse") != std::string_view::npos});
}

std::size_t count_destinations(std::string_view opcode, const Operands& operands) {
  if (operands.empty() || is_one_of(opcode, kWithoutResult)) {
    return 0;
  }
  if (is_one_of(opcode, "B2R")) {
    return opcode == "B2R.RESULT" ? operands.size() : 1;
  }
  const bool starts_with_predicate = is_predicate(operands[0]);
  if (is_one_of(opcode, kTextureFetches)) {
    return std::min<std::size_t>(starts_with_predicate ? 3 : 2, operands.size());
  }
  if (!starts_with_predicate && !is_register(operands[0])) {
    return 0;
  }
  if (starts_with_predicate && operands.size() > 1 &&
      is_one_of(opcode, kWithPredicateThenRegister)) {
    return 2;
  }
  // Predicate results follow the first, and the last operand is always a source.
  const std::size_t most = starts_with_predicate ? 2 : 3;
  std::size_t count = 1;
  while (count < most && count + 1 < operands.size() && is_predicate(operands[count]) &&
         !is_one_of(opcode, "P2R UP2UR")) {
    ++count;
  }
  return count;
}

/// A fetch writes its first two components to its second result, and the rest to its first.
void add_texture_results(Instruction& instruction, const Operands& operands, std::size_t count) {
  const auto components =
      static_cast<unsigned>(std::popcount(parse_unsigned(operands.back()).value_or(0xf)));
  for (std::size_t place = 0; place < count; ++place) {
    const unsigned span = place + 1 == count ? std::min(components, 2U) : components == 4 ? 2 : 1;
    add_register(instruction.destinations, operands[place], std::max(span, 1U), 0);
  }
}

unsigned texture_coordinates(const Operands& operands) {
  for (const std::string_view operand : operands) {
    if (contains_word("2D ARRAY_1D 3D CUBE ARRAY_2D", operand)) {
      return operand == "2D" || operand == "ARRAY_1D" ? 2 : 3;
    }
  }
  return 1;
}

/// What is inside each pair of brackets: "UR4" and "R2.64+0x10" for "desc[UR4][R2.64+0x10]".
Operands bracketed(std::string_view operand) {
  Operands pieces = split(operand, '[');
  pieces.erase(pieces.begin());
  for (std::string_view& piece : pieces) {
    piece = piece.substr(0, piece.find(']'));
  }
  return pieces;
}

void add_constant(SassInstruction& parsed, const Operands& pieces, unsigned slot) {
  const auto bank = static_cast<std::uint32_t>(parse_unsigned(pieces.front()).value_or(0));
  std::vector<Operand>& sources = parsed.instruction.sources;
  const std::size_t sources_before = sources.size();
  add_register(sources, pieces.front(), 2, slot);
  std::int64_t offset = 0;
  for (const std::string_view term : split(pieces.back(), '+')) {
    add_register(sources, term, 1, slot);
    offset += parse_signed(term).value_or(0);
  }
  parsed.instruction.constant_address =
      bank * kConstantBankBytes + static_cast<std::uint32_t>(offset) % kConstantBankBytes;
  if (sources.size() > sources_before) {
    parsed.indexed_bank = bank;
  }
}

void add_address(Instruction& instruction, std::string_view operand, unsigned slot) {
  const Operands pieces = bracketed(operand);
  for (std::size_t place = 0; place < pieces.size(); ++place) {
    const bool is_descriptor = place == 0 && !operand.starts_with('[');
    for (const std::string_view term : split(pieces[place], '+')) {
      const bool is_wide = is_descriptor || term.find(".64") != std::string_view::npos;
      add_register(instruction.sources, term, is_wide ? 2 : 1, slot);
    }
  }
}

/// "gdesc[UR4]" is the descriptors of A and B, a pair each. If A is in registers, it has come
/// before, and the first pair is not read. A sparse product's metadata follows C.
void add_product_sources(Instruction& instruction, std::span<const std::string_view> operands) {
  const RegisterSpans spans = register_spans(instruction.opcode);
  unsigned place = 0;
  for (const std::string_view operand : operands) {
    if (operand.starts_with("gdesc[")) {
      const std::optional<Register> first = parse_register(bracketed(operand).front());
      for (; place < 2; ++place) {
        if (first && *first + 4 < kFirstPredicate) {
          add_register(instruction.sources,
                       register_name(static_cast<Register>(*first + 2 * place)), 2, place);
        }
      }
    } else {
      add_register(instruction.sources, operand, place < 3 ? spans.sources[place] : 1,
                   is_predicate(operand) ? 0 : std::min(place, 2U));
      ++place;
    }
  }
}

void add_sources(SassInstruction& parsed, const Operands& operands, std::size_t first) {
  Instruction& instruction = parsed.instruction;
  if (mnemonic_of(instruction.opcode).ends_with("GMMA")) {
    add_product_sources(instruction, std::span(operands).subspan(first));
    return;
  }
  RegisterSpans spans = register_spans(instruction.opcode);
  if (is_one_of(instruction.opcode, kTextureFetches)) {
    spans.sources = {static_cast<std::uint8_t>(texture_coordinates(operands)), 1, 1};
  }
  unsigned place = 0;
  for (std::size_t index = first; index < operands.size(); ++index) {
    const std::string_view operand = operands[index];
    if (is_predicate(operand)) {
      add_register(instruction.sources, operand, 1, 0);
      parsed.conditional |=
          !is_always_true(operand) && is_one_of(instruction.opcode, kGuardedByOperand);
      continue;
    }
    const unsigned slot = std::min(place++, 2U);
    const std::string_view name = bare_name(operand);
    if (name.starts_with("c[") || name.starts_with("cx[")) {
      add_constant(parsed, bracketed(operand), slot);
    } else if (operand.starts_with('[') && is_one_of(instruction.opcode, kWithRegisterRuns)) {
      add_register(instruction.sources, bracketed(operand).front(), spans.sources[slot], slot);
    } else if (operand.find('[') != std::string_view::npos) {
      add_address(instruction, operand, slot);
    } else {
      add_register(instruction.sources, operand, spans.sources[slot], slot);
    }
  }
}

/// Takes off the end of the text a label, as in "BRA `(.L_x_1)", or the list that nvdisasm adds to
/// an indirect branch or call, as in `(*"BRANCH_TARGETS .L_x_1,.L_x_2"*)`.
void take_labels(std::string_view& text, SassText& pieces) {
  if (const std::size_t list = text.find("(*\""); list != std::string_view::npos) {
    const std::string_view names = text.substr(list, text.rfind('"') - list);
    pieces.branch_targets = names.substr(std::min(names.find(' '), names.size()));
    text = text.substr(0, list);
  }
  if (const std::size_t label = text.find("`("); label != std::string_view::npos) {
    pieces.label = text.substr(label + 2, text.find(')', label) - label - 2);
    text = text.substr(0, label);
  }
}

/// "BAR.ARV 0x2, 0x120" names the barrier, then how many threads it waits for.
void read_barrier(BarrierFields& barrier, const Operands& operands) {
  const auto number = operands.empty() ? 0 : parse_unsigned(operands[0]);
  const auto threads =
      operands.size() < 2 || is_predicate(operands[1]) ? 0 : parse_unsigned(operands[1]);
  barrier.number = static_cast<std::uint8_t>(number.value_or(0) % 16);
  barrier.threads = static_cast<std::uint32_t>(threads.value_or(0));
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return word;
}

}  // namespace

SassText split_sass(std::string_view text) {
  SassText pieces;
  take_labels(text, pieces);
  pieces.guard = text.starts_with('@') ? take_word(text).substr(1) : "PT";
  pieces.opcode = take_word(text);
  // An indirect jump has only a space between its register and its offset.
  const bool has_spaces = is_one_of(pieces.opcode, "BRX BRXU JMX JMXU CALL RET");
  for (const std::string_view operand : split(text, ',')) {
    const Operands words = has_spaces ? split_words(operand) : Operands{operand};
    pieces.operands.insert(pieces.operands.end(), words.begin(), words.end());
  }
  std::erase(pieces.operands, "");
  pieces.destinations = count_destinations(pieces.opcode, pieces.operands);
  return pieces;
}

SassInstruction parse_sass(std::string_view text) {
  const Operands words = split_words(text);
  const std::string whole = join({words.begin(), words.end()}, " ");
  const auto [guard, opcode, operands, destinations, label, targets] = split_sass(whole);
  SassInstruction parsed;
  if (const std::string_view names = targets.empty() ? label : targets; !names.empty()) {
    const Operands labels = split(names, ',');
    parsed.labels.assign(labels.begin(), labels.end());
  }

  Instruction& instruction = parsed.instruction = decode_opcode(opcode);
  instruction.text = whole;
  parsed.conditional = !is_always_true(guard) || opcode.starts_with("BRA.DIV") ||
                       opcode.starts_with("BRA.CONV") || opcode.starts_with("SYNCS.PHASECHK");
  if (destinations > 0 && is_one_of(opcode, kTextureFetches)) {
    add_texture_results(instruction, operands, destinations);
  } else {
    for (std::size_t place = 0; place < destinations; ++place) {
      add_register(instruction.destinations, operands[place], register_spans(opcode).destination,
                   0);
    }
  }
  add_sources(parsed, operands, destinations);
  add_register(instruction.sources, guard, 1, 0);
  if (instruction.operation == Operation::WaitGroup && operands.size() > 1) {
    instruction.pending_groups = static_cast<std::uint8_t>(parse_unsigned(operands[1]).value_or(0));
  }
  if (instruction.operation == Operation::Barrier) {
    read_barrier(instruction.barrier, operands);
  }
  return parsed;
}

ControlFields decode_control_fields(std::uint64_t word) {
  const auto field = [&](unsigned shift, unsigned bits) {
    return static_cast<std::uint8_t>((word >> shift) & ((1U << bits) - 1));
  };
  return {.stall = field(41, 4),
          .yield = field(45, 1) == 0,
          .write_counter = field(46, 3),
          .read_counter = field(49, 3),
          .wait_mask = field(52, 6)};
}

}  // namespace gpusim::capture
