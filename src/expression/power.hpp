#pragma once

#include "expression/expression.hpp"

namespace gpusim::expr {

/// Throws InputError if an XOR that has just been parsed reads as a power, like 2^20 or 1024^2.
/// As with compilers' -Wxor-used-as-pow, a hexadecimal operand says that XOR is meant.
void refuse_power(const Expression& exclusive_or, Dialect dialect);

}  // namespace gpusim::expr
