#include "gpusim/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/spans.hpp"
#include "batch/quotients.hpp"
#include "stats/energy.hpp"
#include "stats/limits.hpp"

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

/// The place of the metric that a rate is a share of.
std::size_t weights_for(std::size_t metric) {
  const std::span<const MetricDefinition> definitions = kernel_metrics();
  const Weight& weight = *std::ranges::find_if(kWeights, [&](const Weight& candidate) {
    return definitions[metric].key.starts_with(candidate.prefix);
  });
  return std::ranges::find(definitions, weight.metric, &MetricDefinition::key) -
         definitions.begin();
}

/// A kernel's part in a mean, given the sum of all the kernels' weights.
double share_in_mean(double weight, double whole, std::size_t kernels) {
  return whole == 0 || kernels == 1 ? 1 / static_cast<double>(kernels) : weight / whole;
}

double mean_of(const std::vector<KernelResult>& kernels, std::size_t metric) {
  const std::size_t weights = weights_for(metric);
  const double whole = sum_of(kernels, weights);
  double mean = 0;
  for (const KernelResult& kernel : kernels) {
    const std::vector<double>& values = kernel.metrics.values();
    mean += values[metric] * share_in_mean(values[weights], whole, kernels.size());
  }
  return mean;
}

bool is_estimated(const Metrics& metrics, std::size_t metric) {
  return !metrics.intervals().empty() && metrics.intervals()[metric];
}

/// Both are the value if it is exact.
Interval ends_of(const Metrics& metrics, std::size_t metric) {
  const Interval exact{metrics.values()[metric], metrics.values()[metric]};
  return metrics.intervals().empty() ? exact : metrics.intervals()[metric].value_or(exact);
}

/// Launches that reuse the same figures err together, so the errors add up in full.
std::optional<Interval> interval_of_sum(const std::vector<KernelResult>& kernels,
                                        std::size_t metric) {
  Interval sum;
  bool is_estimate = false;
  for (const KernelResult& kernel : kernels) {
    const auto [low, high] = ends_of(kernel.metrics, metric);
    sum = {sum.low + low, sum.high + high};
    is_estimate = is_estimate || is_estimated(kernel.metrics, metric);
  }
  return is_estimate ? std::optional(sum) : std::nullopt;
}

/// The mean of the ends, widened by how far the errors of the weights can pull it.
std::optional<Interval> interval_of_mean(const std::vector<KernelResult>& kernels,
                                         std::size_t metric, double mean) {
  constexpr double kRoundingError = 1e-9;
  const std::size_t weights = weights_for(metric);
  const double whole = sum_of(kernels, weights);
  Interval ends;
  double pull = 0;
  bool is_estimate = false;
  for (const KernelResult& kernel : kernels) {
    const double weight = kernel.metrics.values()[weights];
    const double share = share_in_mean(weight, whole, kernels.size());
    const auto [low, high] = ends_of(kernel.metrics, metric);
    ends = {ends.low + low * share, ends.high + high * share};
    is_estimate = is_estimate || is_estimated(kernel.metrics, metric);

    const auto [least, most] = ends_of(kernel.metrics, weights);
    const double distance = std::abs(kernel.metrics.values()[metric] - mean);
    pull += whole > 0 ? distance * std::max(weight - least, most - weight) / whole : 0;
  }
  if (!is_estimate && !(pull > kRoundingError * mean)) {
    return std::nullopt;
  }
  const bool is_percent = kernel_metrics()[metric].unit == MetricUnit::Percent;
  return Interval{
      std::max(0.0, ends.low - pull),
      is_percent ? std::min(ends.high + pull, std::max(ends.high, 100.0)) : ends.high + pull};
}

bool is_rate(const MetricDefinition& metric) {
  return metric.unit == MetricUnit::Percent || metric.unit == MetricUnit::Ratio;
}

Metrics::Intervals intervals_of(const std::vector<KernelResult>& kernels,
                                const std::vector<double>& totals) {
  if (std::ranges::all_of(kernels, [](auto& each) { return each.metrics.intervals().empty(); })) {
    return {};
  }
  Metrics::Intervals intervals(totals.size());
  for (std::size_t metric = 0; metric < totals.size(); ++metric) {
    if (!std::isnan(totals[metric])) {
      intervals[metric] = is_rate(kernel_metrics()[metric])
                              ? interval_of_mean(kernels, metric, totals[metric])
                              : interval_of_sum(kernels, metric);
    }
  }
  return intervals;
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
  if (key == "time_us" || key == kStaticEnergy) {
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

void SamplingTotals::add(const SamplingTotals& more) {
  full += more.full;
  part += more.part;
  reused += more.reused;
  instructions += more.instructions;
  simulated_instructions += more.simulated_instructions;
  if (more.costliest_full &&
      (!costliest_full || more.costliest_full->instructions > costliest_full->instructions)) {
    costliest_full = more.costliest_full;
  }
}

void count_sampling(const KernelResult& result, std::optional<SamplingTotals>& totals) {
  if (!result.sampling) {
    return;
  }
  const KernelInfo& kernel = result.kernel;
  SamplingTotals launch{.instructions = kernel.warp_instructions,
                        .simulated_instructions = result.sampling->simulated_instructions};
  switch (result.sampling->method) {
    case Sampling::Method::Full:
      launch.full = 1;
      launch.costliest_full = {kernel.number, kernel.name, kernel.warp_instructions,
                               result.sampling->reason};
      break;
    case Sampling::Method::Part:
      launch.part = 1;
      break;
    case Sampling::Method::Reused:
      launch.reused = 1;
      break;
  }
  (totals ? *totals : totals.emplace()).add(launch);
}

WorkloadTotals total_of(const std::vector<KernelResult>& kernels) {
  std::vector<double> values;
  for (const MetricDefinition& metric : kernel_metrics()) {
    values.push_back((is_rate(metric) ? mean_of : sum_of)(kernels, values.size()));
  }
  WorkloadTotals totals{{kernel_metrics(), values, intervals_of(kernels, values)}};
  if (kernels.size() > 1) {
    totals.metrics = with_quotients_of_sums(totals.metrics);
  }
  BottleneckTally bottlenecks;
  for (const KernelResult& kernel : kernels) {
    count_sampling(kernel, totals.sampling);
    bottlenecks.add(kernel);
  }
  bottlenecks.name_in(totals);
  return totals;
}

WorkloadTotals total_of(const std::vector<KernelResult>& kernels, const ProgramResult& program) {
  WorkloadTotals totals = total_of(kernels);
  const Shrinkage shrinkage = shrinkage_in(program);
  std::vector<double> values = totals.metrics.values();
  Metrics::Intervals intervals = totals.metrics.intervals();
  const double static_counted_again = totals.metrics[kStaticEnergy] * (1 - shrinkage.whole);
  for (std::size_t metric = 0; metric < values.size(); ++metric) {
    const auto overlapped = [&](double value) {
      const std::string_view key = kernel_metrics()[metric].key;
      return key == "energy_uj" ? value - static_counted_again
                                : with_overlap(key, value, shrinkage);
    };
    values[metric] = overlapped(values[metric]);
    if (is_estimated(totals.metrics, metric)) {
      const auto [low, high] = ends_of(totals.metrics, metric);
      intervals[metric] = {overlapped(low), overlapped(high)};
    }
  }
  totals.metrics = {kernel_metrics(), std::move(values), std::move(intervals)};
  if (kernels.size() > 1) {
    totals.metrics = with_quotients_of_sums(totals.metrics);
  }
  return totals;
}

}  // namespace gpusim
