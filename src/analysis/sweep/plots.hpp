// Which plots a sweep has. They are drawn here once, so the page shows and saves the very files
// that --svg writes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sweep/results.hpp"

namespace gpusim::sweep {

struct Plot {
  std::string_view kind;  ///< "speedup", "bars", "heat", "bottleneck" or "metric".
  std::string file;       ///< A plain name that no other plot has, such as "bars-l2.size.svg".
  std::string label;      ///< What tells it from the others of its kind.
  std::string svg;
};

/// Each shows one or two axes, with the others at the baseline.
std::vector<Plot> plots_of(const Results& results);

/// The metrics that the study asks for, or else those of a few telling ones that move.
std::vector<std::string> plotted_metrics(const Results& results);

}  // namespace gpusim::sweep
