// Estimates what `gpusim sensitivity` simulates: the time that a kernel would save with twice as
// much of each resource.
//
// Each estimate is what the relief would save if nothing else were in the way, times the headroom
// that the other stages leave. The constants in this folder were fitted to sensitivity's results;
// docs/bottlenecks.md has the method and its errors.
#pragma once

#include <vector>

#include "device/bottleneck/evidence.hpp"
#include "stats/limits.hpp"

namespace gpusim::bottleneck {

struct Estimate {
  Limit limit;
  double saved = 0;  ///< A share of the kernel's time.
};

/// Those that would save anything, the most first. It is never empty.
std::vector<Estimate> estimate_reliefs(const Evidence& run);

}  // namespace gpusim::bottleneck
