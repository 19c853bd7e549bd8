#include "executor/decode.hpp"

#include <optional>
#include <unordered_map>

#include "base/text.hpp"
#include "executor/operands.hpp"
#include "executor/semantics.hpp"
#include "isa/opcode_parts.hpp"
#include "isa/sass/sass.hpp"

namespace gpusim::sass {
namespace {

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, Type>>({
    {"U2", {Type::Kind::Unsigned, 2}},
    {"S2", {Type::Kind::Signed, 2}},
    {"U4", {Type::Kind::Unsigned, 4}},
    {"S4", {Type::Kind::Signed, 4}},
    {"U8", {Type::Kind::Unsigned, 8}},
    {"S8", {Type::Kind::Signed, 8}},
    {"U16", {Type::Kind::Unsigned, 16}},
    {"S16", {Type::Kind::Signed, 16}},
    {"U32", {Type::Kind::Unsigned, 32}},
    {"S32", {Type::Kind::Signed, 32}},
    {"U64", {Type::Kind::Unsigned, 64}},
    {"S64", {Type::Kind::Signed, 64}},
    {"E4M3", {Type::Kind::E4M3, 8}},
    {"E5M2", {Type::Kind::E5M2, 8}},
    {"TF32", {Type::Kind::TensorFloat, 32}},
    {"F16", {Type::Kind::Float, 16}},
    {"BF16", {Type::Kind::BrainFloat, 16}},
    {"F32", {Type::Kind::Float, 32}},
    {"F64", {Type::Kind::Float, 64}},
    {"F16x2", {Type::Kind::Float, 32, true}},
    {"BF16x2", {Type::Kind::BrainFloat, 32, true}},
});

struct Candidate {
  Parts opcode;
  const Semantics* row;
};

const std::vector<Candidate>& candidates_for(std::string_view mnemonic) {
  static const auto by_mnemonic = [] {
    std::unordered_map<std::string_view, std::vector<Candidate>> table{{"", {}}};
    for (const Semantics* row : all_semantics()) {
      for (const std::string_view opcode : split_words(row->opcodes)) {
        table[mnemonic_of(opcode)].push_back({Parts(opcode), row});
      }
    }
    return table;
  }();
  const auto found = by_mnemonic.find(mnemonic);
  return found == by_mnemonic.end() ? by_mnemonic.at("") : found->second;
}

bool is_warpgroup_product(const Parts& parts) {
  return parts.mnemonic.ends_with("GMMA");
}

const Semantics* row_for(const Parts& parts) {
  for (const Candidate& candidate : candidates_for(parts.mnemonic)) {
    const auto is_given = [&](std::string_view modifier) { return parts.has(modifier); };
    const auto is_understood = [&](std::string_view modifier) {
      return candidate.opcode.has(modifier) || contains_word(candidate.row->modifiers, modifier) ||
             (is_warpgroup_product(parts) && modifier.starts_with("64x"));
    };
    if (std::ranges::all_of(candidate.opcode.modifiers, is_given)) {
      return std::ranges::all_of(parts.modifiers, is_understood) ? candidate.row : nullptr;
    }
  }
  return nullptr;
}

void read_modifiers(const Parts& parts, Op& op) {
  for (const std::string_view modifier : parts.modifiers) {
    op.modifiers.emplace_back(modifier);
    for (const auto& [name, type] : kTypeNames) {
      if (name == modifier) {
        op.types.push_back(type);
      }
    }
  }
}

/// Such as "gdesc[UR4].negB.tnspA". False if one is not known.
bool read_descriptor_modifiers(std::string_view operand, Op& op) {
  const Parts parts(operand);
  for (const std::string_view modifier : parts.modifiers) {
    op.modifiers.emplace_back(modifier);
  }
  return std::ranges::all_of(parts.modifiers, [](std::string_view modifier) {
    return contains_word("tnspA tnspB negA negB", modifier);
  });
}

/// Appends to one of an instruction's lists of operands. False if it is full.
template <std::size_t kSize>
bool add_to(std::array<Value, kSize>& list, std::uint8_t& count, const Value& value) {
  if (count == kSize) {
    return false;
  }
  list[count++] = value;
  return true;
}

bool read_operands(const capture::SassText& text, const OperandReader& reader, Op& op) {
  std::uint8_t results = 0;
  std::uint8_t flags = 0;
  for (std::size_t place = 0; place < text.operands.size(); ++place) {
    if (text.operands[place].starts_with('{')) {
      break;  // DEPBAR ends with a list of further counters to wait for, which changes no value.
    }
    const std::optional<Value> value = reader.read(text.operands[place]);
    if (!value || (text.operands[place].starts_with("gdesc[") &&
                   !read_descriptor_modifiers(text.operands[place], op))) {
      return false;
    }
    const bool is_predicate = value->kind == Value::Kind::Predicate || value->name == Name("SIGN");
    if (value->real && op.source_count > 0 && op.sources[op.source_count - 1].real) {
      continue;  // The second half of a pair.
    }
    const bool fits = place < text.destinations ? is_predicate ? add_to(op.flags, flags, *value)
                                                               : add_to(op.results, results, *value)
                      : is_predicate ? add_to(op.conditions, op.condition_count, *value)
                                                : add_to(op.sources, op.source_count, *value);
    if (!fits) {
      return false;
    }
  }
  return true;
}

Op decode_one(const capture::Listing& listing, std::uint32_t place) {
  const Instruction& instruction = listing.code.instructions[place];
  const capture::SassText text = capture::split_sass(instruction.text);
  const OperandReader reader(listing, place);
  const Parts parts(text.opcode);
  Op op{.uniform = parts.mnemonic.starts_with('U'), .pc = instruction.pc};
  op.architecture = listing.architecture;
  op.mnemonic = Name(parts.mnemonic);
  op.columns = is_warpgroup_product(parts) ? tensor_columns(parts) : 0;
  if (instruction.control) {
    op.stall = std::max(op.stall, instruction.control->stall);
  }
  read_modifiers(parts, op);
  const std::optional<Value> guard = reader.read(text.guard);
  if (!guard || guard->kind != Value::Kind::Predicate) {
    return op;
  }
  op.guard = *guard;
  bool is_read = read_operands(text, reader, op);
  if (!text.label.empty()) {
    const std::optional<Value> target = reader.label(text.label);
    is_read = is_read && target && add_to(op.sources, op.source_count, *target);
  }
  if (const Semantics* row = row_for(parts); row != nullptr && is_read) {
    op.run = row->run;
    op.role = row->role;
  }
  return op;
}

}  // namespace

std::vector<const Semantics*> all_semantics() {
  std::vector<const Semantics*> rows;
  for (const auto family :
       {integer_semantics, logic_semantics, move_semantics, float_semantics, half_semantics,
        conversion_semantics, matrix_semantics, collective_semantics, memory_semantics,
        atomic_semantics, texture_semantics, control_semantics, hopper_semantics}) {
    for (const Semantics& row : family()) {
      rows.push_back(&row);
    }
  }
  return rows;
}

const Semantics* find_semantics(std::string_view opcode) {
  return row_for(Parts(opcode));
}

std::vector<Op> decode(const capture::Listing& listing) {
  std::vector<Op> ops;
  ops.reserve(listing.size());
  for (std::uint32_t place = 0; place < listing.size(); ++place) {
    ops.push_back(decode_one(listing, place));
  }
  return ops;
}

}  // namespace gpusim::sass
