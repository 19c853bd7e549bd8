// Finds a key's value by simulating a probe, written as a small trace.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "calibrate/draft.hpp"
#include "gpusim/trace.hpp"

namespace gpusim {

/// The SM cycles that something takes under a config.
using Experiment = std::function<double(const Config&)>;

/// The values to choose from: multiples of `step`.
struct Range {
  double least = 0;
  double most = 0;
  double step = 1;
};

/// From the text format.
Trace trace_of(const std::string& text);

double cycles_of(const Trace& trace, const Config& config);

/// What each step takes, from the difference between `steps` of them and twice as many.
/// `text` is a trace with {0} for their number.
Experiment each_step(const std::string& text, unsigned steps);

double cycles_in(double microseconds, const Config& config);

/// What one more of `steps`, which are kernels and copies, adds to a chain of them.
Experiment period_of(const std::string& steps, bool in_graph = false);

/// Most probes leave the other SMs idle. The model puts a lone one at the median distance.
Config one_sm(const Draft& draft);

/// What reading the clock adds to a probe that times one operation.
double timer_cycles(const Draft& draft);

/// Finds by bisection the value of `key` at which the experiment comes nearest to `target`. Throws
/// InputError if that is beyond the range.
double solve(Config config, std::string_view key, const Range& range, const Experiment& experiment,
             double target);

/// `config` is the GPU that the experiment runs on, and `target` gives the measured cycles.
void fit_key(Draft& draft, std::string_view key, const Range& range, const Config& config,
             const Experiment& experiment, const Draft::Rule& target);

}  // namespace gpusim
