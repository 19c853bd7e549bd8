#pragma once

#include <memory>
#include <vector>

#include "device/sampling/figures.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

/// Half the widths of the intervals of a launch's estimates.
struct Margins {
  std::vector<double> kernel;  ///< For each metric; NaN for one that is exact.
  std::vector<Counts<InstructionCount>> instructions;
};

/// `estimated` is the share of the launch that was not simulated.
std::shared_ptr<const Margins> margins_of(const LaunchReport& report, const Survey& survey,
                                          const Deviations& deviations, double estimated,
                                          const GpuConfig& gpu);

// Each gives intervals to the metrics that depend on timing.
void add_kernel_intervals(const Margins& margins, Metrics& metrics);
void add_instruction_intervals(const Margins& margins, std::size_t instruction, Metrics& metrics);
/// An allocation's traffic is as uncertain as all of the launch's.
void add_allocation_intervals(const Metrics& kernel, Metrics& metrics);

Interval interval_around(double value, double margin);

}  // namespace gpusim
