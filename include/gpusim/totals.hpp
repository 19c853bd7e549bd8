#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/program.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

/// What a sampled run did with some launches.
struct SamplingTotals {
  struct Launch {
    std::uint64_t number = 0;
    std::string name;
    std::uint64_t instructions = 0;
    std::string reason;  ///< Why none of it was skipped.
  };

  // The launches of each Sampling::Method.
  std::uint64_t full = 0;
  std::uint64_t part = 0;
  std::uint64_t reused = 0;

  std::uint64_t instructions = 0;
  std::uint64_t simulated_instructions = 0;
  std::optional<Launch> costliest_full;  ///< By its warp instructions.

  void add(const SamplingTotals& more);
};

/// Counts a launch of a sampled run. One of an exact run leaves `totals` as they are.
void count_sampling(const KernelResult& result, std::optional<SamplingTotals>& totals);

/// A workload's kernels as one. For a single kernel, these are its own figures.
struct WorkloadTotals {
  /// Counts and times are sums. A rate or a share is a mean, weighted by what it is a share of.
  /// What is NaN for any kernel is so here. The ends of intervals are combined as the values are.
  Metrics metrics;
  /// What would save most over all the launches; empty if the trace is incomplete.
  std::string bottleneck;
  std::optional<SamplingTotals> sampling;      ///< Only in a sampled run.
  std::vector<std::string> close_bottlenecks;  ///< As Bottleneck::close.
};

/// As if the kernels ran one after another.
WorkloadTotals total_of(const std::vector<KernelResult>& kernels);
/// Of all the kernels that ran in `program`. Time in which several ran counts once, so `time_us`
/// and `cycles` are those in which any kernel ran, and the use of each resource is over that time.
/// So is the static part of the energy.
WorkloadTotals total_of(const std::vector<KernelResult>& kernels, const ProgramResult& program);

}  // namespace gpusim
