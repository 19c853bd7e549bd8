#include "isa/ptx/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

using enum Type::Kind;

constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
    {"pred", {Predicate, 1}},
    {"b8", {Bits, 8}},
    {"b16", {Bits, 16}},
    {"b32", {Bits, 32}},
    {"b64", {Bits, 64}},
    {"u8", {Unsigned, 8}},
    {"u16", {Unsigned, 16}},
    {"u32", {Unsigned, 32}},
    {"u64", {Unsigned, 64}},
    {"s8", {Signed, 8}},
    {"s16", {Signed, 16}},
    {"s32", {Signed, 32}},
    {"s64", {Signed, 64}},
    {"u16x2", {Unsigned, 32, true}},
    {"s16x2", {Signed, 32, true}},
    {"f16", {Float, 16}},
    {"f16x2", {Float, 32, true}},
    {"bf16", {BrainFloat, 16}},
    {"bf16x2", {BrainFloat, 32, true}},
    {"f32", {Float, 32}},
    {"f64", {Float, 64}},
    // Only conversions and matrix products have these.
    {"b1", {Unsigned, 1}},
    {"u2", {Unsigned, 2}},
    {"s2", {Signed, 2}},
    {"u4", {Unsigned, 4}},
    {"s4", {Signed, 4}},
    {"tf32", {Type::Kind::TensorFloat, 32}},
    {"e4m3", {Type::Kind::E4M3, 8}},
    {"e5m2", {Type::Kind::E5M2, 8}},
    {"e4m3x2", {Type::Kind::E4M3, 16, true}},
    {"e5m2x2", {Type::Kind::E5M2, 16, true}},
});

/// The parser recurses only at brackets, so this limit bounds its stack.
constexpr unsigned kDeepestBrackets = 256;

bool is_among(std::string_view piece, std::string_view marks) {
  return marks.find(piece[0]) != std::string_view::npos;
}

bool starts_name(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%';
}

bool continues_word(char c) {
  return starts_name(c) || is_digit(c) || c == '.';
}

std::size_t word_length(std::string_view text) {
  const bool decimal = is_digit(text[0]) && text.size() > 1 && !is_among(text.substr(1), "xXfFdD");
  std::size_t length = 1;
  while (length < text.size()) {
    const char c = text[length];
    const bool in_exponent = decimal && (c == '-' || c == '+') && (text[length - 1] | ' ') == 'e';
    if (text.substr(length).starts_with("::")) {
      length += 2;
    } else if (in_exponent || (continues_word(c) && !(c == '.' && text[0] == '.'))) {
      ++length;  // Directives may touch, as in ".ptr.global".
    } else {
      break;
    }
  }
  return length;
}

/// How much of the text the next token, comment or space takes; npos if it never ends.
std::size_t piece_length(std::string_view text) {
  const auto through = [text](std::string_view closing, std::size_t from) {
    const std::size_t place = text.find(closing, from);
    return place == std::string_view::npos ? place : place + closing.size();
  };
  if (text.starts_with("//")) {
    return std::min(text.find_first_of("\r\n"), text.size());
  }
  if (text.starts_with("/*")) {
    return through("*/", 2);
  }
  if (text.starts_with('"')) {
    return through("\"", 1);
  }
  return continues_word(text[0]) ? word_length(text) : 1;
}

std::optional<Word> parse_integer(std::string_view text) {
  text.remove_suffix(text.ends_with('U') ? 1 : 0);
  int base = text.size() > 1 && text[0] == '0' ? 8 : 10;
  if (base == 8 && !is_digit(text[1])) {
    const char prefix = static_cast<char>(text[1] | ' ');
    if (prefix != 'x' && prefix != 'b') {
      return std::nullopt;
    }
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  Word value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// "0f3F800000", "0d3FF0000000000000" or "1.0".
std::optional<Word> parse_float(std::string_view text, Type type) {
  const std::string prefix = to_lower(text.substr(0, 2));
  if (prefix == "0f" || prefix == "0d") {
    const Type written{Float, static_cast<std::uint8_t>(prefix == "0f" ? 32 : 64)};
    const std::optional<Word> bits = parse_hex(text.substr(2));
    const bool converts = bits && type.is_float() && type != written;
    return converts ? to_float(type, to_double(written, *bits)) : bits;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool whole = error == std::errc() && end == text.end();
  return whole && type.is_float() ? std::optional(to_float(type, value)) : std::nullopt;
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  const auto* found = std::ranges::find(kTypes, name, [](const auto& row) { return row.first; });
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Token> tokenize(std::string_view text, const std::string& file) {
  std::vector<Token> tokens;
  std::uint32_t line = 1;
  unsigned depth = 0;
  for (text = without_byte_order_mark(text); !text.empty();) {
    const std::size_t length = piece_length(text);
    if (length == std::string_view::npos) {
      throw InputError(file, line, fmt::format("{} is never closed", quote(text)));
    }
    const std::string_view piece = text.substr(0, length);
    if (!is_space(piece[0]) && !piece.starts_with("//") && !piece.starts_with("/*")) {
      tokens.push_back({piece, line});
    }
    depth += is_among(piece, "{[(") ? 1 : 0;
    depth -= is_among(piece, "}])") && depth > 0 ? 1 : 0;
    if (depth > kDeepestBrackets) {
      throw InputError(file, line,
                       fmt::format("brackets are nested over {} deep", kDeepestBrackets));
    }
    line += static_cast<std::uint32_t>(std::ranges::count(piece, '\n'));
    text.remove_prefix(length);
    line += piece == "\r" && !text.starts_with('\n') ? 1 : 0;
  }
  return tokens;
}

std::string_view Cursor::peek(std::size_t ahead) const {
  return place_ + ahead < tokens_.size() ? tokens_[place_ + ahead].text : "";
}

bool Cursor::at_number() const {
  return !at_end() && (peek() == "-" || is_digit(peek()[0]));
}

std::uint32_t Cursor::line() const {
  return tokens_.empty() ? 1 : tokens_[std::max<std::size_t>(place_, 1) - 1].line;
}

std::string_view Cursor::next() {
  if (at_end()) {
    fail("the text ends in the middle of a statement");
  }
  return tokens_[place_++].text;
}

bool Cursor::accept(std::string_view text) {
  const bool found = peek() == text;
  place_ += found ? 1 : 0;
  return found;
}

void Cursor::expect(std::string_view text) {
  if (const std::string_view found = next(); found != text) {
    fail(fmt::format("expected '{}', not {}", text, quote(found)));
  }
}

std::string_view Cursor::name() {
  const std::string_view found = next();
  if (!starts_name(found[0])) {
    fail(fmt::format("expected a name, not {}", quote(found)));
  }
  return found;
}

std::uint32_t Cursor::count() {
  const std::string_view found = next();
  const std::optional<Word> value = parse_integer(found);
  if (!value || *value > std::numeric_limits<std::uint32_t>::max()) {
    fail(fmt::format("expected a count, not {}", quote(found)));
  }
  return static_cast<std::uint32_t>(*value);
}

Word Cursor::literal(Type type) {
  const bool negative = accept("-");
  const std::string_view found = next();
  if (const std::optional<Word> value = parse_integer(found)) {
    const Word integer = negative ? -*value : *value;
    const bool converts = type.kind == Float && type.element().bits >= 32;
    return converts ? to_float(type, to_double({Signed, 64}, integer)) : integer;
  }
  const std::optional<Word> bits = parse_float(found, type);
  if (!bits || (negative && !type.is_float())) {
    fail(fmt::format("expected a number, not {}", quote(found)));
  }
  return negative ? *bits ^ (Word{1} << (type.bits - 1)) : *bits;
}

Word Cursor::displacement() {
  Word sum = 0;
  while (accept("+") || peek() == "-") {
    sum += literal({});
  }
  return sum;
}

void Cursor::skip_line() {
  const std::uint32_t current = line();
  while (!at_end() && tokens_[place_].line == current) {
    ++place_;
  }
}

void Cursor::skip_statement() {
  up_to(";");
  next();
}

std::span<const Token> Cursor::up_to(std::string_view text) {
  const std::size_t first = place_;
  while (peek() != text) {
    next();
  }
  return tokens_.subspan(first, place_ - first);
}

std::span<const Token> Cursor::braces() {
  expect("{");
  const std::size_t first = place_;
  for (int depth = 1; depth > 0; ++place_) {
    if (at_end()) {
      throw InputError(*file_, tokens_[first - 1].line, "this '{' is never closed");
    }
    depth += (peek() == "{" ? 1 : 0) - (peek() == "}" ? 1 : 0);
  }
  return tokens_.subspan(first, place_ - 1 - first);
}

void Cursor::fail(const std::string& cause) const {
  if (source_) {
    throw InputError(source_->first, source_->second,
                     fmt::format("{} (line {} of the PTX)", cause, line()));
  }
  throw InputError(*file_, line(), cause);
}

}  // namespace gpusim::ptx
