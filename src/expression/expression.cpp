#include "expression/expression.hpp"

#include <stdexcept>

namespace gpusim::expr {

Integer Expression::evaluate(const Lookup& lookup, const std::string& who) const {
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
  if (kind == Kind::Conditional) {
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

}  // namespace gpusim::expr
