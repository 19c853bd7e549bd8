// From the comparisons of single kernels to means, worst cases and a verdict.
#include "validate/judgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/gpu_config.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "validate/counter_check.hpp"

namespace gpusim {
namespace {

using enum Tolerances::Kind;

MetricSummary summarise(const MetricDefinition& metric, SuiteGroup group,
                        const std::vector<KernelValidation>& kernels) {
  MetricSummary summary{metric};
  double total = 0;
  for (const KernelValidation& kernel : kernels) {
    for (const CounterCheck& check : kernel.checks) {
      if (kernel.group != group || check.metric.key != metric.key || !check.judged) {
        continue;
      }
      const double error = std::abs(check.error);
      ++summary.kernels;
      total += error;
      if (error > summary.worst_error) {
        summary.worst_error = error;
        summary.worst_kernel = kernel.label;
      }
    }
  }
  summary.mean_error = summary.kernels > 0 ? total / static_cast<double>(summary.kernels) : 0;
  return summary;
}

GroupSummary summarise(SuiteGroup group, const std::vector<KernelValidation>& kernels) {
  GroupSummary summary{group};
  summary.kernels = std::ranges::count(kernels, group, &KernelValidation::group);
  for (const MetricDefinition& metric : compared_metrics()) {
    if (MetricSummary errors = summarise(metric, group, kernels); errors.kernels > 0) {
      summary.metrics.push_back(std::move(errors));
    }
  }
  return summary;
}

void list_failed_kernels(Validation& validation) {
  for (const KernelValidation& kernel : validation.kernels) {
    for (const CounterCheck& check : kernel.checks) {
      if (exceeds(check, validation.tolerances)) {
        const MetricDefinition& metric = check.metric;
        validation.failures.push_back(fmt::format(
            "{}: {} is {} against {} measured ({}; tolerance {:g})", kernel.label, metric.key,
            format_metric(metric.unit, check.simulated), format_metric(metric.unit, check.measured),
            format_error(metric.unit, check.error, true),
            *validation.tolerances.limit(Worst, metric.key)));
      }
    }
  }
}

void warn_of_upper_bounds(Validation& validation) {
  const auto falls_short = [&validation](const CounterCheck& check) {
    return check.upper_bound && check.error < 0 && exceeds(check, validation.tolerances);
  };
  for (const KernelValidation& kernel : validation.kernels) {
    if (std::ranges::any_of(kernel.checks, falls_short)) {
      validation.warnings.emplace_back(
          "The hardware's count of shared wavefronts takes in passes that the addresses do not "
          "need. 'gpusim metrics smsp__sass_l1tex' names the counters that leave them out, and "
          "'gpusim capture --profile' collects those.");
      return;
    }
  }
}

void list_failed_means(Validation& validation) {
  for (const GroupSummary& group : validation.groups) {
    const std::string whose =
        validation.groups.size() > 1 ? fmt::format("{} kernels: ", name_of(group.group)) : "";
    for (const MetricSummary& summary : group.metrics) {
      const std::optional<double> limit = validation.tolerances.limit(Mean, summary.metric.key);
      if (limit && summary.mean_error > *limit) {
        validation.failures.push_back(
            fmt::format("{}the mean error of {} is {} (tolerance {:g})", whose, summary.metric.key,
                        format_error(summary.metric.unit, summary.mean_error, false), *limit));
      }
    }
  }
}

}  // namespace

bool exceeds(const CounterCheck& check, const Tolerances& tolerances) {
  const std::optional<double> limit = tolerances.limit(Worst, check.metric.key);
  return check.judged && limit && std::abs(check.error) > *limit;
}

std::string format_error(MetricUnit unit, double error, bool with_sign) {
  if (error == 0) {
    return "0";
  }
  const std::string_view sign = !with_sign ? "" : error < 0 ? "-" : "+";
  const double size = std::abs(error);
  return fmt::format("{}{}{}", sign, size < 0.05 ? "<0.1" : fmt::format("{:.1f}", size),
                     unit == MetricUnit::Percent ? " pt" : "%");
}

void judge(Validation& validation) {
  for (const SuiteGroup group : {SuiteGroup::Tuning, SuiteGroup::HeldOut}) {
    if (GroupSummary summary = summarise(group, validation.kernels); summary.kernels > 0) {
      validation.groups.push_back(std::move(summary));
    }
  }
  list_failed_means(validation);
  list_failed_kernels(validation);
  warn_of_upper_bounds(validation);
}

std::string describe_caches(const Validation& validation) {
  const bool starts_dirty =
      validation.caches == Caches::Cold && validation.config.gpu().l2.replay_dirty > 0;
  return describe(validation.caches, /*serialized=*/true) +
         (starts_dirty ? ", but for what the profiler leaves dirty" : "");
}

}  // namespace gpusim
