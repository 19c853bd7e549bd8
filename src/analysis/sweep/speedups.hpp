// A sweep's times and speed-ups, each with its interval if the study is sampled.
#pragma once

#include <optional>

#include "gpusim/sweep.hpp"
#include "render/estimates.hpp"

namespace gpusim::sweep {

inline Figure time_of(const Outcome& outcome) {
  return {outcome.time_us, outcome.time_interval};
}

/// By time rather than cycles, since a clock may be what is varied. None if a time is unknown.
/// A run that `is_baseline` is compared with itself, and so has no error.
std::optional<Figure> speedup_of(const Figure& time_before, const Figure& time_after,
                                 bool is_baseline);
/// Whether the run is its workload's baseline, under this or another name.
bool is_baseline(const Plan& plan, std::size_t workload, std::size_t point);

/// Results::speedup() and ::mean_speedup().
std::optional<Figure> speedup_at(const Results& results, std::size_t workload, std::size_t point);
std::optional<Figure> mean_speedup_at(const Results& results, std::size_t point);

inline std::optional<double> value_of(const std::optional<Figure>& figure) {
  return figure ? std::optional(figure->value) : std::nullopt;
}
inline std::optional<Interval> interval_of(const std::optional<Figure>& figure) {
  return figure ? figure->interval : std::nullopt;
}

}  // namespace gpusim::sweep
