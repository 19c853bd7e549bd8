#include "scenario/scenario.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>

#include "base/lists.hpp"
#include "gpusim/selection.hpp"

namespace gpusim::what_if {

std::vector<std::size_t> kernels_of(const Scenario& scenario) {
  if (scenario.kernels.empty()) {
    // Choosing takes a list of all launches, and refuses a trace that holds nothing but copies.
    std::vector<std::size_t> all(scenario.trace.kernel_count());
    std::iota(all.begin(), all.end(), std::size_t{0});
    return all;
  }
  return select_kernels(scenario.trace.kernels(), scenario.kernels);
}

Simulation simulation_of(const Scenario& scenario) {
  return {scenario.trace,
          scenario.config,
          {.caches = scenario.caches, .kernels = kernels_of(scenario), .sample = scenario.sample}};
}

void RunningTotals::add(const KernelResult& result) {
  count_sampling(result, sampling_);
  bottlenecks_.add(result);
  sum_.push_back({.metrics = result.metrics});
  if (sum_.size() > 1) {
    sum_ = {{.metrics = total_of(sum_).metrics}};
  }
}

WorkloadTotals RunningTotals::totals(const ProgramResult& program) const {
  WorkloadTotals totals = total_of(sum_, program);
  bottlenecks_.name_in(totals);
  totals.sampling = sampling_;
  return totals;
}

void keep_warnings(const std::vector<Note>& notes, std::vector<Note>& warnings) {
  constexpr std::size_t kMostWarnings = 20;
  for (const Note& note : notes) {
    if (note.level != Note::Level::Assumption && warnings.size() < kMostWarnings &&
        std::ranges::count(warnings, note) == 0) {
      warnings.push_back(note);
    }
  }
}

Figure speedup_of(const Figure& before_us, const Figure& after_us) {
  return after_us.value == 0 && !std::isnan(before_us.value) ? Figure{1} : before_us / after_us;
}

Figure speedup_of(const WorkloadTotals& before, const WorkloadTotals& after) {
  return speedup_of(time_in(before), time_in(after));
}

}  // namespace gpusim::what_if
