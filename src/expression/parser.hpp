#pragma once

#include "expression/expression.hpp"

namespace gpusim::expr {

/// Parses operators and parentheses by precedence climbing. A subclass parses the operands, since
/// each format has its own literals and names.
class Parser {
 public:
  explicit Parser(Tokens& tokens) : tokens_(tokens) {}
  virtual ~Parser() = default;

  /// Takes the longest expression from the front of the tokens. Throws InputError.
  Expression expression(unsigned depth = 0);

 protected:
  /// Takes a literal, a variable, a call or a cast. `depth` is for the expressions inside it.
  virtual Expression operand(unsigned depth) = 0;
  /// Whether the '(' that comes next starts a cast.
  virtual bool at_cast() const { return false; }

  /// Takes an operand or a parenthesis, with the unary operators before it.
  Expression unary(unsigned depth);
  /// Takes the ')' that follows an expression.
  Expression closed(Expression inner);
  static Expression number(Integer value) { return {.type = value.type, .number = value.value}; }
  static Expression combine(std::string_view symbol, const Span& mark, Expression left,
                            Expression right);

  Tokens& tokens() const { return tokens_; }

 private:
  Expression binary(unsigned least_precedence, unsigned depth);
  Expression prefixed(const Span& first, unsigned depth);
  bool is_c() const { return tokens_.dialect() == Dialect::C; }

  Tokens& tokens_;
  unsigned operand_count_ = 0;
};

}  // namespace gpusim::expr
