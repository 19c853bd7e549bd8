// Nsight Compute cannot be given a list of launches. It is given names and a stretch of the
// launches with those names, and the chosen ones are picked out of its results.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "capture/journal.hpp"

namespace gpusim::capture {

/// One run of the program under Nsight Compute.
struct ProfileRun {
  std::vector<std::string> options;
  /// The launches that it should profile, in order, as places in the journal's.
  std::vector<std::size_t> launches;
};

/// Runs that between them profile every recorded launch, and not too many others.
std::vector<ProfileRun> plan_profile_runs(const Journal& journal, bool profiler_range);

}  // namespace gpusim::capture
