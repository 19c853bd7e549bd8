#include "sweep/speedups.hpp"

#include <cmath>

namespace gpusim::sweep {
namespace {

Figure power_of(const Figure& base, double exponent) {
  const Interval ends{std::pow(base.low(), exponent), std::pow(base.high(), exponent)};
  return {std::pow(base.value, exponent), base.is_estimate() ? std::optional(ends) : std::nullopt};
}

}  // namespace

std::optional<Figure> speedup_of(const Figure& time_before, const Figure& time_after,
                                 bool is_baseline) {
  if (time_before.value > 0 && time_after.value > 0) {
    return is_baseline ? Figure{1} : time_before / time_after;
  }
  return std::nullopt;
}

bool is_baseline(const Plan& plan, std::size_t workload, std::size_t point) {
  return plan.runs[plan.run_at(workload, point)].key ==
         plan.runs[plan.run_at(workload, plan.baseline)].key;
}

std::optional<Figure> speedup_at(const Results& results, std::size_t workload, std::size_t point) {
  const Plan& plan = results.plan();
  return speedup_of(time_of(results.at(workload, plan.baseline)),
                    time_of(results.at(workload, point)), is_baseline(plan, workload, point));
}

std::optional<Figure> mean_speedup_at(const Results& results, std::size_t point) {
  const std::size_t workloads = results.plan().workloads.size();
  Figure mean{1};
  for (std::size_t workload = 0; workload < workloads; ++workload) {
    const std::optional<Figure> each = speedup_at(results, workload, point);
    if (!each) {
      return std::nullopt;
    }
    mean = mean * power_of(*each, 1 / static_cast<double>(workloads));
  }
  return mean;
}

}  // namespace gpusim::sweep
