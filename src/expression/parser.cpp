#include "expression/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "expression/power.hpp"

namespace gpusim::expr {
namespace {

// Parsing and evaluating both recurse, and these bound how far.
constexpr unsigned kDeepestC = 64;
constexpr unsigned kDeepestArithmetic = 32;
constexpr unsigned kMostOperands = 1000;

struct BinaryOperator {
  std::string_view symbol;
  unsigned precedence = 0;  ///< From 1, for the loosest binding.
};

/// Dialect::Arithmetic has only the first kArithmeticOperators of them.
constexpr std::size_t kArithmeticOperators = 10;
// clang-format off
constexpr std::array<BinaryOperator, 18> kBinaryOperators = {{
    {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}, {"<<", 8}, {">>", 8},
    {"&", 5}, {"^", 4}, {"|", 3},
    {"<", 7}, {"<=", 7}, {">", 7}, {">=", 7}, {"==", 6}, {"!=", 6}, {"&&", 2}, {"||", 1}}};
// clang-format on

/// With precedence 0 if the next token is not a binary operator.
BinaryOperator next_operator(const Tokens& tokens) {
  const std::string_view text = tokens.peek().text();
  if (text.empty() || text.size() > 2 || text == ")") {
    return {};
  }
  const auto* const end = tokens.dialect() == Dialect::C
                              ? kBinaryOperators.end()
                              : kBinaryOperators.begin() + kArithmeticOperators;
  const auto* const found =
      std::find_if(kBinaryOperators.begin(), end, [text](const BinaryOperator& each) {
        return each.symbol.front() == text.front() && each.symbol == text;
      });
  return found == end ? BinaryOperator{} : *found;
}

}  // namespace

Expression Parser::expression(unsigned depth) {
  const Span first = tokens_.peek();
  Expression tree = binary(1, depth);
  if (is_c() && tokens_.take_if("?")) {
    std::vector<Expression> operands;
    operands.push_back(std::move(tree));
    operands.push_back(expression(depth + 1));
    tokens_.expect(":");
    operands.push_back(expression(depth + 1));
    const IntegerType type = common_type(operands[1].type, operands[2].type);
    tree = {.kind = Expression::Kind::Conditional,
            .type = type,
            .operands = std::move(operands),
            .span = tokens_.since(first)};
  }
  return tree;
}

Expression Parser::binary(unsigned least_precedence, unsigned depth) {
  const Span first = tokens_.peek();
  Expression left = unary(depth);
  for (BinaryOperator next = next_operator(tokens_); next.precedence >= least_precedence;
       next = next_operator(tokens_)) {
    const Span mark = tokens_.take();
    left = combine(next.symbol, mark, std::move(left), binary(next.precedence + 1, depth));
    left.span = tokens_.since(first);
    if (next.symbol == "^") {
      refuse_power(left, tokens_.dialect());
    }
  }
  return left;
}

Expression Parser::unary(unsigned depth) {
  if (const unsigned deepest = is_c() ? kDeepestC : kDeepestArithmetic; depth > deepest) {
    tokens_.fail(fmt::format("the expression is nested over {} deep", deepest));
  }
  if (++operand_count_ > kMostOperands) {
    tokens_.fail(fmt::format("the expression has over {} operands", kMostOperands));
  }
  const Span first = tokens_.peek();
  Expression tree = prefixed(first, depth + 1);
  tree.span = tokens_.since(first);
  return tree;
}

Expression Parser::prefixed(const Span& first, unsigned depth) {
  if (tokens_.take_if("-")) {
    return combine("-", first, number({0, kInt}), unary(depth));
  }
  if (is_c() && tokens_.take_if("+")) {
    return unary(depth);
  }
  if (is_c() && tokens_.take_if("!")) {
    return combine("==", first, number({0, kInt}), unary(depth));
  }
  if (is_c() && tokens_.take_if("~")) {
    return combine("^", first, number({-1, kInt}), unary(depth));
  }
  if (tokens_.at("(") && !at_cast()) {
    tokens_.take();
    return closed(expression(depth));
  }
  return operand(depth);
}

Expression Parser::closed(Expression inner) {
  tokens_.expect(")");
  return inner;
}

Expression Parser::combine(std::string_view symbol, const Span& mark, Expression left,
                           Expression right) {
  Expression tree{.kind = Expression::Kind::Operator,
                  .type = result_type(symbol, left.type, right.type),
                  .symbol = symbol,
                  .mark = mark};
  tree.operands.reserve(2);
  tree.operands.push_back(std::move(left));
  tree.operands.push_back(std::move(right));
  return tree;
}

}  // namespace gpusim::expr
