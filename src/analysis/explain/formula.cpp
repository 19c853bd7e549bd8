#include "explain/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace gpusim::explain {
namespace {

using Kind = Formula::Kind;

// Parsing and evaluating both recurse, and these bound how far.
constexpr unsigned kDeepestNesting = 64;
constexpr unsigned kMostOperands = 1000;

/// From the loosest binding to the tightest.
constexpr std::array<std::string_view, 10> kOperatorLevels = {
    "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};

/// From 1; 0 for what is no binary operator.
unsigned precedence_of(std::string_view symbol) {
  for (unsigned level = 0; level < kOperatorLevels.size(); ++level) {
    const std::vector<std::string_view> symbols = split_words(kOperatorLevels[level]);
    if (std::find(symbols.begin(), symbols.end(), symbol) != symbols.end()) {
      return level + 1;
    }
  }
  return 0;
}

class Parser {
 public:
  Parser(Tokens& tokens, const std::vector<Variable>& variables, const Types& types)
      : tokens_(tokens), variables_(variables), types_(types) {}

  Formula choice(unsigned depth) {
    const Span first = tokens_.peek();
    Formula condition = binary(1, depth);
    if (!tokens_.take_if("?")) {
      return condition;
    }
    Formula formula{.kind = Kind::Choice};
    formula.operands.push_back(std::move(condition));
    formula.operands.push_back(choice(depth + 1));
    tokens_.expect(":");
    formula.operands.push_back(choice(depth + 1));
    formula.type = common_type(formula.operands[1].type, formula.operands[2].type);
    formula.span = tokens_.since(first);
    return formula;
  }

 private:
  Formula binary(unsigned least_precedence, unsigned depth) {
    const Span first = tokens_.peek();
    Formula left = unary(depth);
    while (precedence_of(tokens_.peek().text()) >= least_precedence) {
      const Span mark = tokens_.take();
      Formula right = binary(precedence_of(mark.text()) + 1, depth);
      left = combine(mark.text(), mark, std::move(left), std::move(right));
      left.span = tokens_.since(first);
    }
    return left;
  }

  Formula unary(unsigned depth) {
    const Span first = tokens_.peek();
    if (depth > kDeepestNesting) {
      first.fail(fmt::format("the expression is nested over {} deep", kDeepestNesting));
    }
    if (++operand_count_ > kMostOperands) {
      first.fail(fmt::format("the expression has over {} operands", kMostOperands));
    }
    Formula formula = prefixed(first, depth + 1);
    formula.span = tokens_.since(first);
    return formula;
  }

  Formula prefixed(const Span& first, unsigned depth) {
    if (tokens_.take_if("+")) {
      return unary(depth);
    }
    if (tokens_.take_if("-")) {
      return combine("-", first, number({0, kInt}), unary(depth));
    }
    if (tokens_.take_if("!")) {
      return combine("==", first, number({0, kInt}), unary(depth));
    }
    if (tokens_.take_if("~")) {
      return combine("^", first, number({-1, kInt}), unary(depth));
    }
    if (tokens_.take_if("(")) {
      return types_.starts(tokens_.peek()) ? cast(depth) : closed(choice(depth));
    }
    if (tokens_.at_name()) {
      return tokens_.at("(", 1) ? call(depth) : variable();
    }
    if (first.text().empty() || !is_digit(first.text().front())) {
      tokens_.expected("a number, a name or '('");
    }
    const std::optional<Integer> literal = parse_literal(tokens_.take().text());
    if (!literal) {
      first.fail(quote(first.text()) + " is not a whole number of at most 64 bits");
    }
    return number(*literal);
  }

  Formula cast(unsigned depth) {
    const Span first = tokens_.peek();
    const Type& type = types_.take(tokens_);
    if (!type.integer) {
      tokens_.since(first).fail("an index is an integer, and " + quote(type.name) + " is not");
    }
    tokens_.expect(")");
    Formula formula{.kind = Kind::Cast, .type = *type.integer};
    formula.operands.push_back(unary(depth));
    return formula;
  }

  Formula call(unsigned depth) {
    const Span name = tokens_.take();
    tokens_.expect("(");
    if (name.text() == "sizeof") {
      return closed(number({types_.take(tokens_).bytes, kSize}));
    }
    if (name.text() != "min" && name.text() != "max") {
      name.fail("unknown function " + quote(name.text()) + "; there are min, max and sizeof");
    }
    Formula left = choice(depth);
    tokens_.expect(",");
    return closed(combine(name.text(), name, std::move(left), choice(depth)));
  }

  Formula variable() {
    const Span first = tokens_.take();
    std::string name(first.text());
    if (tokens_.take_if(".")) {
      name.append(".").append(tokens_.take_name().text());
    }
    std::vector<std::string> names;
    for (std::size_t place = variables_.size(); place-- > 0;) {
      if (variables_[place].name == name) {
        return {.kind = Kind::Variable,
                .type = variables_[place].type,
                .number = static_cast<std::int64_t>(place)};
      }
      names.push_back(variables_[place].name);
    }
    constexpr std::size_t kLongestInitials = 3;
    tokens_.since(first).fail("unknown name " + quote(name) +
                              (name.size() > kLongestInitials
                                   ? did_you_mean(name, names)
                                   : fmt::format("; declare it first, as in 'int {} = 4;'", name)));
  }

  Formula closed(Formula formula) {
    tokens_.expect(")");
    return formula;
  }

  static Formula number(Integer integer) { return {.type = integer.type, .number = integer.value}; }

  static Formula combine(std::string_view symbol, const Span& mark, Formula left, Formula right) {
    Formula formula{.kind = Kind::Operator, .mark = mark, .symbol = std::string(symbol)};
    const bool logical = symbol == "&&" || symbol == "||";
    formula.type =
        logical ? kInt
                : calculate(symbol, Integer{1}.as(left.type), Integer{1}.as(right.type)).type;
    formula.operands.push_back(std::move(left));
    formula.operands.push_back(std::move(right));
    return formula;
  }

  Tokens& tokens_;
  const std::vector<Variable>& variables_;
  const Types& types_;
  unsigned operand_count_ = 0;
};

}  // namespace

Formula Formula::take(Tokens& tokens, const std::vector<Variable>& variables, const Types& types) {
  return Parser(tokens, variables, types).choice(0);
}

Integer Formula::evaluate(const Lookup& lookup, const std::string& who) const {
  if (kind == Kind::Number) {
    return {number, type};
  }
  if (kind == Kind::Variable) {
    return lookup(static_cast<std::size_t>(number)).as(type);
  }
  const Integer first = operands[0].evaluate(lookup, who);
  if (kind == Kind::Cast) {
    return first.as(type);
  }
  if (kind == Kind::Choice) {
    return operands[first.value != 0 ? 1 : 2].evaluate(lookup, who).as(type);
  }
  if (symbol == "&&" || symbol == "||") {
    const bool settled = (first.value != 0) == (symbol == "||");
    return {(settled ? first : operands[1].evaluate(lookup, who)).value != 0 ? 1 : 0, kInt};
  }
  try {
    return calculate(symbol, first, operands[1].evaluate(lookup, who));
  } catch (const std::domain_error& error) {
    mark.fail(who + " " + error.what());
  }
}

}  // namespace gpusim::explain
