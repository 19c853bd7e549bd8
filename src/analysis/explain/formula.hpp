#pragma once

#include <functional>
#include <string>
#include <vector>

#include "explain/integer.hpp"
#include "explain/tokens.hpp"
#include "explain/types.hpp"

namespace gpusim::explain {

struct Variable {
  std::string name;  ///< "threadIdx.x" is one name.
  IntegerType type;
};

/// An integer expression of CUDA C, as a tree.
struct Formula {
  enum class Kind : std::uint8_t { Number, Variable, Cast, Operator, Choice };
  /// Gives the value of the variable at a place in the list that the formula was parsed with.
  using Lookup = std::function<Integer(std::size_t)>;

  Kind kind = Kind::Number;
  Span span;
  Span mark;  ///< What an error points at: an operator's own symbol.
  IntegerType type;
  std::int64_t number = 0;  ///< A number's value, or a variable's place.
  std::string symbol;
  std::vector<Formula> operands;

  /// Takes the longest expression from the front. Of two variables with one name, the later counts.
  static Formula take(Tokens& tokens, const std::vector<Variable>& variables, const Types& types);

  /// Like C, leaves alone the side of && || and ?: that is not needed.
  /// `who`, such as "lane 3", starts the message of an InputError.
  Integer evaluate(const Lookup& lookup, const std::string& who) const;
};

}  // namespace gpusim::explain
