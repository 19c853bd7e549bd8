#pragma once

#include <string>

#include "batch/batch.hpp"

namespace gpusim::what_if {

/// Some kernels of a trace, on a config.
struct Subject {
  std::string path;       ///< Of the trace, as the user named it.
  Simulation simulation;  ///< Its options list the kernels.

  const std::vector<std::size_t>& kernels() const { return *simulation.options.kernels; }
  bool has_no_kernel() const { return simulation.trace.kernels().empty(); }
  bool is_whole_trace() const { return kernels().size() == simulation.trace.kernels().size(); }
};

}  // namespace gpusim::what_if
