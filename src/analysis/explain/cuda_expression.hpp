#pragma once

#include <string>
#include <vector>

#include "explain/types.hpp"
#include "expression/expression.hpp"

namespace gpusim::explain {

using expr::Expression;

struct Variable {
  std::string name;  ///< "threadIdx.x" is one name.
  Integer value;     ///< The parser uses only its type.
};

/// Takes the longest integer expression of CUDA C from the front. A variable's index is its place
/// in `variables`, where a later one hides an earlier one of the same name.
Expression take_expression(Tokens& tokens, const std::vector<Variable>& variables,
                           const Types& types);

}  // namespace gpusim::explain
