// The second run of a program, under Nsight Compute.
#pragma once

#include <string>
#include <vector>

#include "capture/journal.hpp"
#include "capture/spool.hpp"

namespace gpusim::capture {

struct ProfileRequest {
  std::vector<std::string> command;
  std::vector<std::string> counters;  ///< To be kept as a table; none if only counts are wanted.
  bool profiler_range = false;
  bool stop_when_done = false;  ///< End the program after the last launch that is wanted.
};

struct ProfileResult {
  std::string counters_table;  ///< The raw page, for the recorded launches alone.
  std::string problem;         ///< Why some launches were not profiled, and what to do about it.
};

/// Puts each recorded launch's instruction counts in the spool.
ProfileResult profile(const Spool& spool, const Journal& journal, const ProfileRequest& request);

}  // namespace gpusim::capture
