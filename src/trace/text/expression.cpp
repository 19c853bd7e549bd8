#include "trace/text/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "expression/parser.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kMostNamedValues = 256;
/// A name that uses another twice doubles its size, so what names expand to is bounded too.
constexpr std::size_t kMostExpandedOperands = 1000;

std::size_t operands_in(const expr::Expression& tree) {
  std::size_t count = tree.operands.empty() ? 1 : 0;
  for (const expr::Expression& operand : tree.operands) {
    count += operands_in(operand);
  }
  return count;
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

/// The operands of a text trace: amounts such as "4 KiB", and names in any case.
class AmountParser final : public expr::Parser {
 public:
  AmountParser(expr::Tokens& tokens, Variables names, const NamedValues* named)
      : Parser(tokens), names_(names), named_(named) {}

  std::uint64_t variables() const { return variables_; }

 private:
  expr::Expression operand(unsigned /*depth*/) override {
    const std::string_view word = tokens().peek().text();
    const bool is_numeric = !word.empty() && is_digit(word.front());
    if (!is_numeric && !tokens().at_name()) {
      tokens().expected("a number");
    }
    tokens().take();
    if (const auto amount = is_numeric ? parse_amount(word) : std::nullopt) {
      return {.number = static_cast<std::int64_t>(take_spaced_unit(word).value_or(*amount))};
    }
    const LaneExpression* const named = named_ != nullptr ? named_->find(word) : nullptr;
    return named != nullptr ? expanded(word, *named) : variable(word);
  }

  expr::Expression expanded(std::string_view name, const LaneExpression& value) {
    if (value.variables() != 0 && names_.empty()) {
      throw InputError(quote(name) + " uses a variable, and only a constant can stand here");
    }
    expanded_operands_ += operands_in(value.tree());
    if (expanded_operands_ > kMostExpandedOperands) {
      throw InputError(
          fmt::format("the expression's names stand for over {} operands", kMostExpandedOperands));
    }
    variables_ |= value.variables();
    return value.tree();
  }

  /// Takes the "KiB" of "4 KiB", and gives the amount. A lone letter is left, since it may be a
  /// name.
  std::optional<std::uint64_t> take_spaced_unit(std::string_view digits) {
    const std::string_view unit = tokens().peek().text();
    const bool may_be_unit =
        unit.size() > 1 && std::ranges::count(std::string_view("kKmMgG"), unit.front()) > 0;
    const auto amount = may_be_unit ? parse_amount(std::string(digits).append(unit)) : std::nullopt;
    if (amount) {
      tokens().take();
    }
    return amount;
  }

  expr::Expression variable(std::string_view word) {
    const auto name = std::find(names_.rbegin(), names_.rend(), to_lower(word));
    if (name == names_.rend()) {
      std::vector<std::string> known(names_.begin(), names_.end());
      std::erase(known, "");
      throw InputError(
          is_digit(word.front()) || known.empty()
              ? quote(word) + " is not a decimal or 0x number of at most 64 bits"
              : fmt::format("{} is not a number or one of {}", quote(word), join(known, ", ")));
    }
    const std::int64_t index = names_.rend() - name - 1;
    variables_ |= std::uint64_t{1} << index;
    return {.kind = expr::Expression::Kind::Variable, .number = index};
  }

  Variables names_;
  const NamedValues* named_;
  std::size_t expanded_operands_ = 0;
  std::uint64_t variables_ = 0;
};

Address divide(Address left, Address right) {
  const auto divisor = static_cast<std::int64_t>(right);
  if (divisor == 0 || divisor == -1) {
    return left * right;  // Dividing the lowest value by -1 would trap.
  }
  return static_cast<Address>(static_cast<std::int64_t>(left) / divisor);
}

void refuse_zero_divisor(const LaneArray& divisors, LaneMask mask) {
  for (const unsigned lane : SetBits(mask)) {
    if (divisors[lane] == 0) {
      throw InputError(fmt::format("lane {} divides by zero", lane));
    }
  }
}

void apply_to_lanes(char symbol, const LaneArray& left, const LaneArray& right, LaneArray& result) {
  const auto each = [&](auto operation) {
    std::transform(left.begin(), left.end(), right.begin(), result.begin(), operation);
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

/// A text trace evaluates an expression for every warp instruction, so this does all lanes in one
/// walk of the tree. It agrees with expr::Expression::evaluate() wherever C defines the result.
/// The result is in `scratch`, or for a variable in `values`.
const LaneArray& evaluate_lanes(const expr::Expression& tree, std::span<const LaneArray> values,
                                LaneMask mask, LaneArray& scratch) {
  if (tree.kind == expr::Expression::Kind::Variable) {
    return values[tree.number];
  }
  if (tree.kind == expr::Expression::Kind::Number) {
    scratch.fill(tree.number);
    return scratch;
  }
  LaneArray left_scratch;
  LaneArray right_scratch;
  const LaneArray& left = evaluate_lanes(tree.operands[0], values, mask, left_scratch);
  const LaneArray& right = evaluate_lanes(tree.operands[1], values, mask, right_scratch);
  const char symbol = tree.symbol.front();
  if (symbol == '/' || symbol == '%') {
    refuse_zero_divisor(right, mask);
  }
  apply_to_lanes(symbol, left, right, scratch);
  return scratch;
}

}  // namespace

LaneExpression LaneExpression::take(std::string_view& text, Variables names,
                                    const NamedValues* named) {
  expr::Tokens tokens(trim(text), expr::Dialect::Arithmetic);
  AmountParser parser(tokens, names, named);
  LaneExpression expression;
  expression.tree_ = parser.expression();
  expression.variables_ = parser.variables();
  text = tokens.rest();
  return expression;
}

LaneArray LaneExpression::evaluate(std::span<const LaneArray> values, LaneMask mask) const {
  LaneArray scratch;
  return evaluate_lanes(tree_, values, mask, scratch);
}

void NamedValues::define(const std::string& name, LaneExpression value) {
  const auto scope = std::span(values_).subspan(scope_starts_.back());
  if (const auto same = std::ranges::find(scope, name, &Entry::first); same != scope.end()) {
    same->second = std::move(value);
  } else if (values_.size() < kMostNamedValues) {
    values_.emplace_back(name, std::move(value));
  } else {
    throw InputError(fmt::format("'let' may name {} values at a time", kMostNamedValues));
  }
}

const LaneExpression* NamedValues::find(std::string_view name) const {
  if (values_.empty()) {
    return nullptr;
  }
  const std::string wanted = to_lower(name);
  const auto found = std::ranges::find(values_.rbegin(), values_.rend(), wanted, &Entry::first);
  return found == values_.rend() ? nullptr : &found->second;
}

void NamedValues::close_scope() {
  values_.resize(scope_starts_.back());
  scope_starts_.pop_back();
}

}  // namespace gpusim
