#pragma once

#include "explain/scope.hpp"

namespace gpusim::explain {

// Each takes an expression of CUDA C from the front. Whatever in it is not an integer with a known
// value becomes a variable that is unknown. They throw InputError for bad syntax.

/// For a size or a definition: any access in it is not counted.
Expression take_constant(Tokens& tokens, Scope& scope, unsigned depth = 0);

struct Evaluated {
  Expression value;
  std::optional<Place> place;  ///< If it is a pointer, or an object in memory.
  bool is_assignment = false;
  bool involves_memory = false;
};

/// Carries out its assignments, and adds its accesses to the code's. What initialises a reference
/// is not itself accessed.
Evaluated take_expression(Tokens& tokens, Scope& scope, bool for_reference = false);

}  // namespace gpusim::explain
