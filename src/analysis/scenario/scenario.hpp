// Simulating a scenario, and adding up its launches.
#pragma once

#include <vector>

#include "batch/batch.hpp"
#include "gpusim/scenario.hpp"
#include "gpusim/totals.hpp"
#include "render/estimates.hpp"
#include "stats/limits.hpp"

namespace gpusim::what_if {

/// The indices of its kernels in the trace. Throws InputError for a choice that matches none.
std::vector<std::size_t> kernels_of(const Scenario& scenario);
Simulation simulation_of(const Scenario& scenario);

/// Adds up launches as they finish, in memory that does not grow with their number.
class RunningTotals {
 public:
  void add(const KernelResult& result);
  /// Given the program whose launches these are, time in which several ran counts once.
  WorkloadTotals totals(const ProgramResult& program = {}) const;

 private:
  std::vector<KernelResult> sum_;  ///< Empty, or the metrics of all the launches as one.
  BottleneckTally bottlenecks_;
  std::optional<SamplingTotals> sampling_;
};

/// Adds each of `notes` that is more than an assumption to `warnings`, unless it is there already.
void keep_warnings(const std::vector<Note>& notes, std::vector<Note>& warnings);

inline Figure time_in(const WorkloadTotals& totals) {
  return figure_of(totals.metrics, "time_us");
}

// How many times as fast `after` is.
Figure speedup_of(const Figure& before_us, const Figure& after_us);
Figure speedup_of(const WorkloadTotals& before, const WorkloadTotals& after);

}  // namespace gpusim::what_if
