#include "explain/cuda_syntax.hpp"

#include <fmt/core.h>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "expression/parser.hpp"

namespace gpusim::explain {
namespace {

class CudaParser final : public expr::Parser {
 public:
  CudaParser(Tokens& tokens, const std::vector<Variable>& variables, const Types& types)
      : Parser(tokens), variables_(variables), types_(types) {}

 private:
  bool at_cast() const override { return types_.starts(tokens().peek(1)); }

  Expression operand(unsigned depth) override {
    if (tokens().take_if("(")) {
      return cast(depth);
    }
    if (tokens().at_name()) {
      return tokens().at("(", 1) ? call(depth) : variable();
    }
    if (tokens().done() || !is_digit(tokens().rest().front())) {
      tokens().expected("a number, a name or '('");
    }
    const Span word = tokens().take();
    const std::optional<Integer> literal = expr::parse_literal(word.text());
    if (!literal) {
      word.fail(quote(word.text()) + " is not a whole number of at most 64 bits");
    }
    return number(*literal);
  }

  Expression cast(unsigned depth) {
    const Span first = tokens().peek();
    const Type& type = types_.take(tokens());
    if (!type.integer) {
      tokens().since(first).fail("an index is an integer, and " + quote(type.name) + " is not");
    }
    tokens().expect(")");
    Expression tree{.kind = Expression::Kind::Cast, .type = *type.integer};
    tree.operands.push_back(unary(depth));
    return tree;
  }

  Expression call(unsigned depth) {
    const Span name = tokens().take();
    tokens().expect("(");
    if (name.text() == "sizeof") {
      return closed(number({types_.take(tokens()).bytes, expr::kSize}));
    }
    if (name.text() != "min" && name.text() != "max") {
      name.fail("unknown function " + quote(name.text()) + "; there are min, max and sizeof");
    }
    Expression left = expression(depth);
    tokens().expect(",");
    return closed(
        combine(name.text() == "min" ? "min" : "max", name, std::move(left), expression(depth)));
  }

  Expression variable() {
    const Span first = tokens().take();
    std::string name(first.text());
    if (tokens().take_if(".")) {
      name.append(".").append(tokens().take_name().text());
    }
    std::vector<std::string> names;
    for (std::size_t place = variables_.size(); place-- > 0;) {
      if (variables_[place].name == name) {
        return {.kind = Expression::Kind::Variable,
                .type = variables_[place].value.type,
                .number = static_cast<std::int64_t>(place)};
      }
      names.push_back(variables_[place].name);
    }
    constexpr std::size_t kLongestInitials = 3;
    tokens().since(first).fail(
        "unknown name " + quote(name) +
        (name.size() > kLongestInitials
             ? did_you_mean(name, names)
             : fmt::format("; declare it first, as in 'int {} = 4;'", name)));
  }

  const std::vector<Variable>& variables_;
  const Types& types_;
};

}  // namespace

Expression take_expression(Tokens& tokens, const std::vector<Variable>& variables,
                           const Types& types) {
  return CudaParser(tokens, variables, types).expression();
}

}  // namespace gpusim::explain
