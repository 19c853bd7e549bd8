#pragma once

#include <string>
#include <vector>

#include "gpusim/program.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

/// A workload's kernels as one. For a single kernel, these are its own figures.
struct WorkloadTotals {
  /// Counts and times are sums. A rate or a share is a mean, weighted by what it is a share of.
  /// What is NaN for any kernel is so here.
  Metrics metrics;
  std::string bottleneck;  ///< Of most of the time; empty if the trace is incomplete.
};

/// As if the kernels ran one after another.
WorkloadTotals total_of(const std::vector<KernelResult>& kernels);
/// Of all the kernels that ran in `program`. Time in which several ran counts once, so `time_us`
/// and `cycles` are those in which any kernel ran, and the use of each resource is over that time.
WorkloadTotals total_of(const std::vector<KernelResult>& kernels, const ProgramResult& program);

}  // namespace gpusim
