#pragma once

#include <string>
#include <vector>

#include "explain/explanation.hpp"

namespace gpusim::explain {

/// The rule that an access meets, and why it then costs what it does, in plain sentences. The
/// explanation has its cost and its picture, and at least one active lane.
std::vector<std::string> reasons_for(const Explanation& result);

}  // namespace gpusim::explain
