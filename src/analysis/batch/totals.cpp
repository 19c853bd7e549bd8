#include "gpusim/totals.hpp"

#include <algorithm>
#include <array>
#include <map>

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
    mean += values[metric] *
            (whole > 0 ? values[weights] / whole : 1 / static_cast<double>(kernels.size()));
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

}  // namespace

WorkloadTotals total_of(const std::vector<KernelResult>& kernels) {
  std::vector<double> values;
  for (const MetricDefinition& metric : kernel_metrics()) {
    const bool is_rate = metric.unit == MetricUnit::Percent || metric.unit == MetricUnit::Ratio;
    values.push_back((is_rate ? mean_of : sum_of)(kernels, values.size()));
  }
  return {{kernel_metrics(), std::move(values)}, longest_bottleneck(kernels)};
}

}  // namespace gpusim
