#pragma once

#include <string>
#include <vector>

#include "gpusim/sweep.hpp"

namespace gpusim::sweep {

/// The metrics that the study asks for, or else those of a few telling ones that move.
std::vector<std::string> plotted_metrics(const Results& results);

}  // namespace gpusim::sweep
