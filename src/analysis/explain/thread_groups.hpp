#pragma once

#include "explain/scope.hpp"

namespace gpusim::explain {

/// If the initialiser is a block or a tile of cooperative groups, declares "NAME.thread_rank" and
/// the other methods that give integers.
void declare_thread_group(Scope& scope, std::string_view name, const Span& initialiser);

}  // namespace gpusim::explain
