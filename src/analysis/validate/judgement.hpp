#pragma once

#include <string>

#include "gpusim/validate.hpp"

namespace gpusim {

/// Fills in the groups, the failures and any warning about them, from the kernels and the
/// tolerances.
void judge(Validation& validation);
/// The state in which each kernel found the caches, in words.
std::string describe_caches(const Validation& validation);
/// Whether a comparison breaks the tolerance on a single kernel.
bool exceeds(const CounterCheck& check, const Tolerances& tolerances);
/// "+3.1%", or "+3.1 pt" for a rate. An error that is not 0 never looks as if it were.
std::string format_error(MetricUnit unit, double error, bool with_sign);

}  // namespace gpusim
