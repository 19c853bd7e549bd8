#pragma once

#include "explain/scope.hpp"

namespace gpusim::explain {

/// What follows a type in a declaration or a cast: "* const p", "tile[32][33]", "(*rows)[33]", "&".
struct Declarator {
  Span name;  ///< Empty if it has none.
  const Type* element = nullptr;
  std::vector<Dimension> dimensions;
  bool is_pointer = false;
  bool is_reference = false;
  std::optional<Unknown> unknown;  ///< Its type or one of its sizes.

  /// Makes a place that of this type, at the same address.
  void recast(Place& place) const;
};

/// `depth` is that of the expression which it is in.
Declarator take_declarator(Tokens& tokens, Scope& scope, const TypeUse& use, unsigned depth = 0);

}  // namespace gpusim::explain
