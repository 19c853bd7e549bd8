#include "executor/operands.hpp"

#include "base/text.hpp"
#include "executor/warp.hpp"

namespace gpusim::sass {
namespace {

using Kind = Value::Kind;

/// What may follow a register or a constant. The handlers that can meet one heed it.
constexpr std::string_view kSuffixes =
    "64 U32 X4 X8 X16 H0 H1 H0_H0 H1_H1 H0_NH1 24 28 B0 B1 B2 B3 ROW COL SIGN";
constexpr std::string_view kKeywords =
    "PR UPR SRZ 1D 2D 3D CUBE ARRAY_1D ARRAY_2D ARRAY_CUBE SB0 SB1 SB2 SB3 SB4 SB5 "
    "gsb0 Rpc.LO Rpc.HI";

/// The 4 of "R4" and the `last` of "RZ", given the prefix "R" and the letter 'Z'.
std::optional<std::uint16_t> number_after(std::string_view name, std::string_view prefix,
                                          char last_letter, unsigned last) {
  if (!name.starts_with(prefix) || name.size() == prefix.size()) {
    return std::nullopt;
  }
  name.remove_prefix(prefix.size());
  const std::optional<std::uint64_t> number =
      name == std::string_view(&last_letter, 1) ? last : parse_unsigned(name);
  return number && *number <= last ? std::optional<std::uint16_t>(*number) : std::nullopt;
}

std::optional<Value> read_register(std::string_view name) {
  if (const auto number = number_after(name, "R", 'Z', kZeroRegister)) {
    return Value{.index = *number};
  }
  if (const auto number = number_after(name, "UR", 'Z', kUniformZeroRegister - kUniformRegisters)) {
    return Value{.index = static_cast<std::uint16_t>(kUniformRegisters + *number)};
  }
  if (const auto number = number_after(name, "P", 'T', kTruePredicate)) {
    return Value{.kind = Kind::Predicate, .index = *number};
  }
  if (const auto number = number_after(name, "UP", 'T', kTruePredicate)) {
    return Value{.kind = Kind::Predicate,
                 .index = static_cast<std::uint16_t>(kUniformPredicates + *number)};
  }
  if (const auto number = number_after(name, "B", '\0', kConvergenceBarriers - 1)) {
    return Value{.kind = Kind::ConvergenceBarrier, .index = *number};
  }
  return std::nullopt;
}

std::optional<Word> read_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const std::optional<Word> magnitude = text.starts_with("0x") ? parse_hex(text) : std::nullopt;
  return magnitude && is_negative ? -*magnitude : magnitude;
}

/// Integers are listed in hexadecimal, and floats as "0.5", "1e-07", "+INF" or "-QNAN".
bool is_real(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  return text == "INF" || text == "QNAN" || text == "SNAN" ||
         (!text.empty() && text.find_first_not_of("0123456789.e+-") == std::string_view::npos);
}

/// Takes ".H0_H0.reuse" or the like.
bool read_suffixes(std::string_view text, Value& value) {
  for (const std::string_view suffix : split(text, '.')) {
    if (contains_word(kSuffixes, suffix)) {
      value.name = Name(suffix);
    } else if (!suffix.empty() && suffix != "reuse") {
      return false;
    }
  }
  return true;
}

std::optional<Value> read_suffixed_register(std::string_view text) {
  const std::size_t end = std::min(text.find('.'), text.size());
  std::optional<Value> value = read_register(text.substr(0, end));
  return value && read_suffixes(text.substr(end), *value) ? value : std::nullopt;
}

/// Takes "R2.64+UR4+0x10" or any of its terms.
bool read_sum(std::string_view text, Value& value) {
  for (const std::string_view term : split(text, '+')) {
    const std::optional<Value> base = read_suffixed_register(term);
    if (const std::optional<Word> offset = read_integer(term)) {
      value.bits += *offset;
    } else if (!base || base->kind != Kind::Register) {
      return false;
    } else if (base->index >= kUniformRegisters) {
      value.uniform = base->index;
    } else {
      value.index = base->index;
      value.name = base->name;
    }
  }
  return true;
}

/// A descriptor says how an access is cached, and has no part in its address.
std::optional<Value> read_bracketed(std::string_view text) {
  const std::size_t open = text.rfind('[');
  const std::size_t close = text.find(']', open);
  Value value{.kind = text.starts_with("c[") ? Kind::Constant : Kind::Address};
  if (value.kind == Kind::Constant) {
    const std::optional<Word> bank = read_integer(text.substr(2, text.find(']') - 2));
    if (!bank || *bank >= std::tuple_size_v<ConstantBanks>) {
      return std::nullopt;
    }
    value.bank = static_cast<std::uint8_t>(*bank);
  } else if (text.starts_with("gdesc[")) {
    text = text.substr(0, close + 1);  // Its suffixes are read as the instruction's modifiers.
  } else if (open != 0 && !text.starts_with("desc[")) {
    return std::nullopt;
  }
  const bool is_read = close != std::string_view::npos &&
                       read_sum(text.substr(open + 1, close - open - 1), value) &&
                       read_suffixes(text.substr(close + 1), value);
  return is_read ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Value> OperandReader::read(std::string_view text) const {
  if (const std::optional<Word> integer = read_integer(text)) {
    return Value{.kind = Kind::Immediate, .bits = *integer};
  }
  if (text.size() == 8 && text.find_first_not_of("PNZ") == std::string_view::npos) {
    return Value{.kind = Kind::Immediate,
                 .bits = listing_.first_words[place_] >> 32};  // FSWZADD's.
  }
  if (is_real(text)) {
    // The text drops a NaN's payload, and does not say which format its digits are in.
    return Value{.kind = Kind::Immediate, .real = true, .bits = listing_.first_words[place_] >> 32};
  }
  if (text.starts_with("SR_") || contains_word(kKeywords, text)) {
    return Value{.kind = Kind::Keyword, .name = Name(text)};
  }
  const std::string_view signs = text.substr(0, text.find_first_not_of("-~!|"));
  std::string bare(text.substr(signs.size()));
  std::erase_if(bare, [](char letter) { return letter == '|' || letter == ' '; });
  std::optional<Value> value =
      bare.find('[') == std::string::npos ? read_suffixed_register(bare) : read_bracketed(bare);
  if (value) {
    value->negated = signs.find('-') != std::string_view::npos;
    value->absolute = signs.find('|') != std::string_view::npos;
    value->inverted = signs.find_first_of("~!") != std::string_view::npos;
  }
  return value;
}

std::optional<Value> OperandReader::label(std::string_view name) const {
  const auto found = listing_.labels.find(name);
  if (found == listing_.labels.end()) {
    return std::nullopt;
  }
  return Value{.kind = Kind::Immediate, .bits = Word{found->second} * kInstructionBytes};
}

}  // namespace gpusim::sass
