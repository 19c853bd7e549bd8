// The accesses of a trace that a question asks about.
#pragma once

#include <cstddef>
#include <vector>

#include "explain/survey.hpp"
#include "gpusim/explain.hpp"

namespace gpusim::explain {

struct TracedKernel {
  std::size_t place = 0;          ///< Among the trace's launches.
  TraceExplanation explanation;   ///< With no savings, since nothing was simulated.
  std::vector<TracedSite> sites;  ///< One for each of its accesses.
};

/// Throws InputError if no access with recorded addresses is at that place.
TracedKernel find_accesses(const Trace& trace, const Config& config, const TraceQuestion& question);

}  // namespace gpusim::explain
