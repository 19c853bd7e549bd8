#pragma once

#include <string>
#include <string_view>

#include "gpusim/simulate.hpp"

namespace gpusim {

/// Text as one cell. What a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(std::string_view text);
/// Empty for NaN, which is an unknown value.
std::string csv_number(double value);
/// A cell for each metric, each with a comma before it.
std::string csv_headings(std::span<const MetricDefinition> definitions);
std::string csv_values(const Metrics& metrics);

/// The launch's number and the kernel's name.
std::string csv_launch_cells(const KernelInfo& kernel);
/// A kernel's row, from its number to its last metric.
std::string csv_kernel_headings();
std::string csv_kernel_cells(const KernelResult& result);
/// The last cells of a row, which give the config that reproduces it. Each has a comma before it.
std::string csv_config_headings();
std::string csv_config_cells(const Config& config, Caches caches);

// The cells that a sampled run adds after those. Each has a comma before it, and those of an exact
// figure are empty.

/// KEY.low and KEY.high.
std::string csv_interval_headings(std::string_view key);
std::string csv_interval(const std::optional<Interval>& interval,
                         MetricUnit unit = MetricUnit::Ratio);
/// The same for each metric. `metrics` may have no values.
std::string csv_interval_headings(std::span<const MetricDefinition> definitions);
std::string csv_intervals(std::span<const MetricDefinition> definitions, const Metrics& metrics);
/// How the launch was sampled, and its metrics' intervals.
std::string csv_sampling_headings();
std::string csv_sampling_cells(const KernelResult& result);

}  // namespace gpusim
