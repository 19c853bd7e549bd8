#pragma once

#include <vector>

#include "gpusim/validate.hpp"
#include "validate/profile.hpp"

namespace gpusim {

/// DRAM traffic below this, on both sides, is mostly the profiler's own and says little.
constexpr double kLeastJudgedDramBytes = 4e6;

/// The metrics that can be compared: those with a counter, time, the hit rates, all DRAM bytes.
const std::vector<MetricDefinition>& compared_metrics();

/// Checks each of those metrics that was measured. If the kernel's work depends on timing, only its
/// time is judged.
std::vector<CounterCheck> check_counters(const Metrics& simulated, const MeasuredKernel& measured,
                                         bool timing_dependent);

/// What a summary's averages are compared with. A hit rate is that of all the launches together.
Metrics mean_of(const std::vector<Metrics>& launches);

}  // namespace gpusim
