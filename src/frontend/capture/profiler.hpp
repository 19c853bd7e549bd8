// The second run of a program, under Nsight Compute.
#pragma once

#include <string>

#include "capture/traced_run.hpp"

namespace gpusim::capture {

struct ProfileResult {
  std::string counters_table;  ///< With `profile`: the raw page, for the recorded launches alone.
  std::string problem;         ///< Why some launches were not profiled, and what to do about it.
};

/// Puts each recorded launch's instruction counts in the spool.
ProfileResult profile(const CaptureOptions& options, const Spool& spool, const TracedRun& traced);

}  // namespace gpusim::capture
