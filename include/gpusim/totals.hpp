#pragma once

#include <string>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// A workload's kernels as one. For a single kernel, these are its own figures.
struct WorkloadTotals {
  /// Counts and times are sums. A rate or a share is a mean, weighted by what it is a share of.
  Metrics metrics;
  std::string bottleneck;  ///< Of most of the time; empty if the trace is incomplete.
};

WorkloadTotals total_of(const std::vector<KernelResult>& kernels);

}  // namespace gpusim
