#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpusim/results.hpp"
#include "validate/nsight_csv.hpp"

namespace gpusim {

/// DRAM traffic below this, on both sides, is mostly the profiler's own and says little.
constexpr double kLeastJudgedDramBytes = 4e6;

/// One metric of one kernel, simulated beside measured.
struct Comparison {
  MetricDefinition metric;
  double simulated = 0;
  double measured = 0;
  /// Simulated less measured: in points for a percentage, else in percent of the measured value.
  /// 0 within the file's rounding, and 100 where only the measured value is zero.
  double error = 0;
  /// Whether it counts towards means and tolerances. Zero against zero would only flatter a mean.
  bool judged = true;
};

/// The metrics that can be compared: those with a counter, time, the hit rates, all DRAM bytes.
const std::vector<MetricDefinition>& compared_metrics();

/// Those of them that were measured. If the kernel's work depends on timing, only its time is
/// judged.
std::vector<Comparison> compare(const Metrics& simulated, const MeasuredKernel& measured,
                                bool timing_dependent);

}  // namespace gpusim
