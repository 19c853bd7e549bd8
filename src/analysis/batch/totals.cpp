#include "gpusim/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/spans.hpp"

namespace gpusim {
namespace {

struct Weight {
  std::string_view prefix;  ///< Of the keys of the rates that it is for.
  std::string_view metric;
};

/// What each rate is a share of. The first that fits counts.
constexpr std::array kWeights = std::to_array<Weight>({
    {"lanes_per_instruction", "instructions"},
    {"instructions_per_cycle", "cycles"},
    {"global.load.l1_hit_rate", "global.load.sectors"},
    {"l2.read.hit_rate", "l2.read.sectors"},
    {"dram.row_hit_rate", "dram.accesses"},
    {"stall.", "warp_cycles"},
    {"", "active_cycles"},
});

double sum_of(const std::vector<KernelResult>& kernels, std::size_t metric) {
  double sum = 0;
  for (const KernelResult& kernel : kernels) {
    sum += kernel.metrics.values()[metric];
  }
  return sum;
}

double mean_of(const std::vector<KernelResult>& kernels, std::size_t metric) {
  const std::span<const MetricDefinition> definitions = kernel_metrics();
  const Weight& weight = *std::ranges::find_if(kWeights, [&](const Weight& candidate) {
    return definitions[metric].key.starts_with(candidate.prefix);
  });
  const std::size_t weights =
      std::ranges::find(definitions, weight.metric, &MetricDefinition::key) - definitions.begin();
  const double whole = sum_of(kernels, weights);
  double mean = 0;
  for (const KernelResult& kernel : kernels) {
    const std::vector<double>& values = kernel.metrics.values();
    const bool is_plain_mean = whole == 0 || kernels.size() == 1;
    mean += values[metric] *
            (is_plain_mean ? 1 / static_cast<double>(kernels.size()) : values[weights] / whole);
  }
  return mean;
}

std::string longest_bottleneck(const std::vector<KernelResult>& kernels) {
  if (kernels.empty()) {
    return "";
  }
  std::map<std::string, double> times;
  for (const KernelResult& kernel : kernels) {
    if (!kernel.bottleneck) {
      return "";
    }
    times[kernel.bottleneck->name] += kernel.metrics["time_us"];
  }
  return std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; })->first;
}

/// The time that the spans cover, over the sum of their lengths.
double covered_fraction(const std::vector<TimeSpan>& spans) {
  double sum = 0;
  for (const TimeSpan& span : spans) {
    sum += span.length();
  }
  return sum > 0 ? 1 - time_counted_again(spans) / sum : 1;
}

/// What the kernels' times shrink to when overlap counts once, with their launches and without.
struct Shrinkage {
  double whole = 1;
  double active = 1;
};

Shrinkage shrinkage_in(const ProgramResult& program) {
  std::vector<TimeSpan> whole;
  std::vector<TimeSpan> active;
  for (const ProgramStep& step : program.steps) {
    if (step.activity == Activity::Kernel) {
      const double end = step.start_us + step.time_us;
      whole.push_back({step.start_us, end});
      active.push_back({std::min(end, step.start_us + step.launch_us), end});
    }
  }
  return {covered_fraction(whole), covered_fraction(active)};
}

double with_overlap(std::string_view key, double value, const Shrinkage& shrinkage) {
  if (key == "time_us") {
    return value * shrinkage.whole;
  }
  if (key == "cycles" || key == "active_cycles") {
    return std::round(value * (key == "cycles" ? shrinkage.whole : shrinkage.active));
  }
  if (key == "instructions_per_cycle") {
    return value / shrinkage.whole;
  }
  // Each kernel's figure is its own part of the GPU's, so those of concurrent kernels add up.
  if (key.starts_with("use.") || key == "occupancy.achieved") {
    return std::min(value / shrinkage.active, std::max(value, 100.0));
  }
  return value;
}

}  // namespace

WorkloadTotals total_of(const std::vector<KernelResult>& kernels) {
  std::vector<double> values;
  for (const MetricDefinition& metric : kernel_metrics()) {
    const bool is_rate = metric.unit == MetricUnit::Percent || metric.unit == MetricUnit::Ratio;
    values.push_back((is_rate ? mean_of : sum_of)(kernels, values.size()));
  }
  return {{kernel_metrics(), std::move(values)}, longest_bottleneck(kernels)};
}

WorkloadTotals total_of(const std::vector<KernelResult>& kernels, const ProgramResult& program) {
  WorkloadTotals totals = total_of(kernels);
  const Shrinkage shrinkage = shrinkage_in(program);
  std::vector<double> values = totals.metrics.values();
  for (std::size_t metric = 0; metric < values.size(); ++metric) {
    values[metric] = with_overlap(kernel_metrics()[metric].key, values[metric], shrinkage);
  }
  totals.metrics = {kernel_metrics(), std::move(values)};
  return totals;
}

}  // namespace gpusim
