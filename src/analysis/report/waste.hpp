#pragma once

#include <string>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// For each memory space that takes many more sectors or wavefronts than it needs, a sentence that
/// says why and names the worst line of code.
///
/// Ranking instructions by time can miss these: a conflict fills a queue, and the wait falls on
/// whichever instructions come next.
std::vector<std::string> describe_waste(const KernelResult& result);

}  // namespace gpusim
