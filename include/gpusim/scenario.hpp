#pragma once

#include <string>
#include <vector>

#include "gpusim/simulate.hpp"

namespace gpusim {

/// Some kernels of a trace on one GPU: what compare_runs() and rank_resources() simulate.
struct Scenario {
  Trace trace;
  Config config;
  /// Names, or launch numbers such as "2-5,9", as --kernel takes them. Empty means every kernel.
  std::vector<std::string> kernels;
  Caches caches = Caches::Carried;
  std::string name = "trace";  ///< What the text and the JSON call the trace: usually its path.
  bool sample = false;         ///< SimulationOptions::sample.
};

}  // namespace gpusim
