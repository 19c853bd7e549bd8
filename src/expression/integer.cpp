#include "expression/integer.hpp"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

#include "base/text.hpp"

namespace gpusim::expr {
namespace {

std::int64_t cut_to(IntegerType type, std::uint64_t bits) {
  const unsigned spare = 64 - 8 * type.bytes;
  return type.is_signed ? static_cast<std::int64_t>(bits << spare) >> spare
                        : static_cast<std::int64_t>(bits << spare >> spare);
}

IntegerType promoted(IntegerType type) {
  return type.bytes < kInt.bytes ? kInt : type;
}

/// Wide enough for any value of any type, and for the sum or difference of two.
__extension__ using Exact = __int128;
__extension__ using ExactBits = unsigned __int128;

Exact exact(const Integer& number) {
  return number.type.is_signed ? Exact{number.value}
                               : Exact{static_cast<std::uint64_t>(number.value)};
}

std::optional<bool> compare(std::string_view symbol, Exact left, Exact right) {
  if (symbol == "==" || symbol == "!=") {
    return (left == right) == (symbol == "==");
  }
  if (symbol == "<" || symbol == ">=") {
    return (left < right) == (symbol == "<");
  }
  if (symbol == ">" || symbol == "<=") {
    return (left > right) == (symbol == ">");
  }
  return std::nullopt;
}

Integer shift(bool leftwards, Integer number, std::int64_t count) {
  if (count < 0 || count >= std::int64_t{8} * number.type.bytes) {
    throw std::domain_error(
        fmt::format("shifts a {}-bit value by {}", 8 * number.type.bytes, count));
  }
  const auto bits = static_cast<std::uint64_t>(number.value);
  if (!leftwards && number.type.is_signed) {
    number.value >>= count;
  } else {
    number.value = cut_to(number.type, leftwards ? bits << count : bits >> count);
  }
  return number;
}

Exact exact_result(char symbol, Exact left, Exact right) {
  switch (symbol) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':  // A product that wraps here keeps its low bits, and still fits no type.
      return static_cast<Exact>(static_cast<ExactBits>(left) * static_cast<ExactBits>(right));
    case '&':
      return left & right;
    case '|':
      return left | right;
    case '^':
      return left ^ right;
    default:
      if (right == 0) {
        throw std::domain_error("divides by zero");
      }
      return symbol == '/' ? left / right : left % right;
  }
}

Integer arithmetic(char symbol, const Integer& left, const Integer& right) {
  const Exact value = exact_result(symbol, exact(left), exact(right));
  Integer result{cut_to(left.type, static_cast<std::uint64_t>(value)), left.type,
                 left.wrapped || right.wrapped};
  if (exact(result) != value) {
    if (result.type.is_signed) {
      throw std::domain_error(fmt::format("overflows a signed {}-bit value", 8 * left.type.bytes));
    }
    // Subtracting has gone below zero, or adding has come back from there.
    result.wrapped = symbol == '-' || (result.wrapped && symbol != '+');
  }
  if (symbol == '%' || symbol == '&') {
    result.wrapped = left.wrapped && right.wrapped;
  }
  return result;
}

int take_base(std::string_view& digits) {
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    const int base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
    return base;
  }
  return digits.starts_with('0') ? 8 : 10;
}

}  // namespace

Integer Integer::as(IntegerType target) const {
  const bool wraps = !target.is_signed && (wrapped || (type.is_signed && value < 0));
  return {cut_to(target, value), promoted(target), wraps};
}

std::int64_t Integer::meant() const {
  return wrapped ? cut_to({type.bytes, true}, value) : value;
}

std::optional<Integer> parse_literal(std::string_view text) {
  std::string plain = to_lower(text);
  std::erase(plain, '\'');
  std::string_view digits = plain;
  const int base = take_base(digits);
  std::uint64_t bits = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), bits, base);
  const std::string_view suffix = digits.substr(end - digits.data());
  if (error != std::errc() || suffix.size() > 3 ||
      suffix.find_first_not_of("ul") != std::string_view::npos) {
    return std::nullopt;
  }
  const bool says_unsigned = suffix.find('u') != std::string_view::npos;
  const bool says_long = suffix.find('l') != std::string_view::npos;
  for (const IntegerType type : {kInt, kUnsigned, IntegerType{8, true}}) {
    const bool allowed = type.is_signed ? !says_unsigned : says_unsigned || base != 10;
    const bool fits = bits >> (8 * type.bytes - (type.is_signed ? 1 : 0)) == 0;
    if (allowed && fits && (type.bytes == 8 || !says_long)) {
      return Integer{static_cast<std::int64_t>(bits), type};
    }
  }
  return Integer{static_cast<std::int64_t>(bits), kSize};
}

IntegerType common_type(IntegerType left, IntegerType right) {
  if (left.bytes != right.bytes) {
    return left.bytes > right.bytes ? left : right;
  }
  return {left.bytes, left.is_signed && right.is_signed};
}

IntegerType result_type(std::string_view symbol, IntegerType left, IntegerType right) {
  if (symbol == "<<" || symbol == ">>") {
    return promoted(left);
  }
  const bool gives_truth =
      symbol == "&&" || symbol == "||" || symbol == "<" || symbol == ">" || symbol.back() == '=';
  return gives_truth ? kInt : common_type(promoted(left), promoted(right));
}

Integer calculate(std::string_view symbol, Integer left, Integer right) {
  if (symbol == "<<" || symbol == ">>") {
    return shift(symbol == "<<", left, right.value);
  }
  const IntegerType type = common_type(left.type, right.type);
  left = left.as(type);
  right = right.as(type);
  if (const std::optional<bool> truth = compare(symbol, exact(left), exact(right))) {
    return {*truth ? 1 : 0, kInt};
  }
  if (symbol == "min" || symbol == "max") {
    return (exact(left) < exact(right)) == (symbol == "min") ? left : right;
  }
  return arithmetic(symbol.front(), left, right);
}

}  // namespace gpusim::expr
