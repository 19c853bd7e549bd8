#pragma once

#include <functional>
#include <string>
#include <vector>

#include "expression/integer.hpp"
#include "expression/tokens.hpp"

namespace gpusim::expr {

/// The syntax tree of an integer expression. A unary operator appears as the binary one that has
/// the same effect: -x is 0 - x.
struct Expression {
  enum class Kind : std::uint8_t { Number, Variable, Cast, Operator, Conditional };
  /// Gives the value of the variable with this index.
  using Lookup = std::function<Integer(std::size_t)>;

  Kind kind = Kind::Number;
  IntegerType type;
  std::int64_t number = 0;  ///< A number's value, or a variable's index.
  std::string_view symbol;  ///< An operator's, as a constant that does not refer to the code.
  std::vector<Expression> operands;
  Span span;
  Span mark;  ///< Where the operator stands in the code, for an error to point at.

  /// By C's rules: it skips the unused side of && || and ?:, and throws InputError where C leaves
  /// the result undefined. `who`, such as "lane 3", starts the message.
  Integer evaluate(const Lookup& lookup, const std::string& who) const;
};

}  // namespace gpusim::expr
