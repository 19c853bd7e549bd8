#include "expression/integer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <stdexcept>
#include <type_traits>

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

bool is_less(const Integer& left, const Integer& right) {
  return left.type.is_signed
             ? left.value < right.value
             : static_cast<std::uint64_t>(left.value) < static_cast<std::uint64_t>(right.value);
}

std::optional<bool> compare(std::string_view symbol, const Integer& left, const Integer& right) {
  if (symbol == "==" || symbol == "!=") {
    return (left.value == right.value) == (symbol == "==");
  }
  if (symbol == "<" || symbol == ">=") {
    return is_less(left, right) == (symbol == "<");
  }
  if (symbol == ">" || symbol == "<=") {
    return is_less(right, left) == (symbol == ">");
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

/// Returns whether the true result does not fit a Number.
template <typename Number>
bool overflows(char symbol, Number left, Number right, Number& result) {
  switch (symbol) {
    case '+':
      return __builtin_add_overflow(left, right, &result);
    case '-':
      return __builtin_sub_overflow(left, right, &result);
    case '*':
      return __builtin_mul_overflow(left, right, &result);
    case '&':
      result = left & right;
      return false;
    case '|':
      result = left | right;
      return false;
    case '^':
      result = left ^ right;
      return false;
    default:
      if (right == 0) {
        throw std::domain_error("divides by zero");
      }
      if constexpr (std::is_signed_v<Number>) {
        if (left == std::numeric_limits<Number>::min() && right == -1) {
          return true;
        }
      }
      result = symbol == '/' ? left / right : left % right;
      return false;
  }
}

Integer arithmetic(char symbol, const Integer& left, const Integer& right) {
  Integer result{0, left.type, left.wrapped || right.wrapped};
  if (result.type.is_signed) {
    if (overflows(symbol, left.value, right.value, result.value) ||
        cut_to(result.type, result.value) != result.value) {
      throw std::domain_error(fmt::format("overflows a signed {}-bit value", 8 * left.type.bytes));
    }
    return result;
  }
  std::uint64_t bits = 0;
  const bool wraps = overflows<std::uint64_t>(symbol, left.value, right.value, bits);
  result.value = cut_to(result.type, bits);
  if (wraps || static_cast<std::uint64_t>(result.value) != bits) {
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
  if (const std::optional<bool> truth = compare(symbol, left, right)) {
    return {*truth ? 1 : 0, kInt};
  }
  if (symbol == "min" || symbol == "max") {
    return is_less(left, right) == (symbol == "min") ? left : right;
  }
  return arithmetic(symbol.front(), left, right);
}

}  // namespace gpusim::expr
