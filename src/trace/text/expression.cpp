#include "trace/text/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr unsigned kDeepestNesting = 32;
constexpr unsigned kMostOperands = 1000;

struct Operator {
  std::string_view spelling;
  int precedence;
};

constexpr auto kOperators = std::to_array<Operator>({{"|", 1},
                                                     {"^", 2},
                                                     {"&", 3},
                                                     {"<<", 4},
                                                     {">>", 4},
                                                     {"+", 5},
                                                     {"-", 5},
                                                     {"*", 6},
                                                     {"/", 6},
                                                     {"%", 6}});

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

std::string_view first_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

std::optional<std::uint64_t> parse_amount(std::string_view word) {
  if (const auto plain = parse_unsigned(word)) {
    return plain;
  }
  const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const auto number = parse_unsigned(word.substr(0, digits));
  const std::string unit = to_lower(word.substr(digits));
  unsigned shift = 0;
  for (const std::string prefix : {"k", "m", "g"}) {
    shift += 10;
    if (number && *number >> (64 - shift) == 0 &&
        (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
      return *number << shift;
    }
  }
  return std::nullopt;
}

Address divide(Address left, Address right) {
  const auto divisor = static_cast<std::int64_t>(right);
  if (divisor == 0 || divisor == -1) {
    return left * right;  // Dividing the lowest value by -1 would trap.
  }
  return static_cast<Address>(static_cast<std::int64_t>(left) / divisor);
}

void apply(char symbol, LaneArray& left, const LaneArray& right) {
  const auto each = [&](auto operation) {
    std::transform(left.begin(), left.end(), right.begin(), left.begin(), operation);
  };
  switch (symbol) {
    case '+':
      return each(std::plus());
    case '-':
      return each(std::minus());
    case '*':
      return each(std::multiplies());
    case '/':
      return each(divide);
    case '%':
      return each([](Address a, Address b) { return a - divide(a, b) * b; });
    case '&':
      return each(std::bit_and());
    case '^':
      return each(std::bit_xor());
    case '|':
      return each(std::bit_or());
    case '<':
      return each([](Address a, Address b) { return b < 64 ? a << b : 0; });
    default:
      return each([](Address a, Address b) {
        return static_cast<Address>(static_cast<std::int64_t>(a) >> std::min<Address>(b, 63));
      });
  }
}

}  // namespace

class Expression::Parser {
 public:
  Parser(std::string_view& text, std::span<const std::string> names, Expression& result)
      : text_(text), names_(names), result_(result) {}

  void binary(int least_precedence, unsigned depth) {
    operand(depth);
    while (const Operator* found = next_operator()) {
      if (found->precedence < least_precedence) {
        return;
      }
      text_.remove_prefix(found->spelling.size());
      binary(found->precedence + 1, depth);
      result_.terms_.push_back({found->spelling.front()});
    }
  }

 private:
  const Operator* next_operator() {
    text_ = trim(text_);
    const auto* const found = std::ranges::find_if(
        kOperators, [&](const Operator& each) { return text_.starts_with(each.spelling); });
    return found == kOperators.end() || text_.starts_with("//") ? nullptr : found;
  }

  bool take(char symbol) {
    text_ = trim(text_);
    const bool found = text_.starts_with(symbol);
    text_.remove_prefix(found ? 1 : 0);
    return found;
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw InputError(fmt::format("expected {}, not {}", what,
                                 text_.empty() ? "the end of the line" : quote(text_)));
  }

  void operand(unsigned depth) {
    if (depth > kDeepestNesting) {
      throw InputError(fmt::format("the expression is nested over {} deep", kDeepestNesting));
    }
    if (++operands_ > kMostOperands) {
      throw InputError(fmt::format("the expression has over {} operands", kMostOperands));
    }
    if (take('(')) {
      binary(0, depth + 1);
      if (!take(')')) {
        expected("')'");
      }
    } else if (take('-')) {
      result_.terms_.push_back({'0', 0});
      operand(depth + 1);
      result_.terms_.push_back({'-'});
    } else {
      word();
    }
  }

  /// Takes the "KiB" of "4 KiB", and gives the amount. A lone letter is left, since it may be a
  /// name.
  std::optional<std::uint64_t> take_spaced_unit(std::string_view number) {
    const std::string_view rest = trim(text_);
    const std::string_view unit = first_word(rest);
    const bool may_be_unit = unit.size() > 1 && unit.find_first_of("kKmMgG") == 0;
    const auto amount = may_be_unit ? parse_amount(std::string(number).append(unit)) : std::nullopt;
    if (amount) {
      text_ = rest.substr(unit.size());
    }
    return amount;
  }

  void word() {
    const std::string_view word = first_word(text_);
    if (word.empty()) {
      expected("a number");
    }
    text_.remove_prefix(word.size());
    if (const auto number = parse_amount(word)) {
      result_.terms_.push_back({'0', take_spaced_unit(word).value_or(*number)});
      return;
    }
    const auto name = std::find(names_.rbegin(), names_.rend(), to_lower(word));
    if (name == names_.rend()) {
      std::vector<std::string> known(names_.begin(), names_.end());
      std::erase(known, "");
      throw InputError(
          is_digit(word.front()) || known.empty()
              ? quote(word) + " is not a decimal or 0x number of at most 64 bits"
              : fmt::format("{} is not a number or one of {}", quote(word), join(known, ", ")));
    }
    const auto index = static_cast<std::uint64_t>(names_.rend() - name - 1);
    result_.terms_.push_back({'v', index});
    result_.variables_ |= std::uint64_t{1} << index;
  }

  std::string_view& text_;
  std::span<const std::string> names_;
  Expression& result_;
  unsigned operands_ = 0;
};

Expression Expression::take(std::string_view& text, std::span<const std::string> names) {
  Expression expression;
  Parser(text, names, expression).binary(0, 0);
  return expression;
}

LaneArray Expression::evaluate(std::span<const LaneArray> values, LaneMask mask) const {
  thread_local std::vector<LaneArray> stack;
  stack.clear();
  for (const Term& term : terms_) {
    if (term.symbol == '0') {
      stack.emplace_back().fill(term.value);
      continue;
    }
    if (term.symbol == 'v') {
      stack.push_back(values[term.value]);
      continue;
    }
    const bool divides = term.symbol == '/' || term.symbol == '%';
    for (unsigned lane = 0; divides && lane < kWarpSize; ++lane) {
      if (stack.back()[lane] == 0 && (mask >> lane) % 2 == 1) {
        throw InputError(fmt::format("lane {} divides by zero", lane));
      }
    }
    apply(term.symbol, stack[stack.size() - 2], stack.back());
    stack.pop_back();
  }
  return stack.back();
}

}  // namespace gpusim
