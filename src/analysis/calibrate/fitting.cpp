#include "calibrate/fitting.hpp"

#include <fmt/core.h>

#include <cmath>

#include "gpusim/error.hpp"
#include "gpusim/simulate.hpp"
#include "trace/formats.hpp"

namespace gpusim {

double solve(Config config, std::string_view key, const Range& range, const Experiment& experiment,
             double target) {
  struct Trial {
    double value;
    double error;
  };
  const auto attempt = [&](double value) {
    set_number(config, key, value);
    return Trial{value, experiment(config) - target};
  };
  Trial low = attempt(range.least);
  Trial high = attempt(range.most);
  if (low.error * high.error > 0) {
    throw InputError(
        fmt::format("no value makes its probe take the {:.4g} cycles measured", target));
  }
  while (high.value - low.value > range.step) {
    const Trial middle =
        attempt(std::round((low.value + high.value) / 2 / range.step) * range.step);
    (middle.error * low.error > 0 ? low : high) = middle;
  }
  return std::abs(low.error) <= std::abs(high.error) ? low.value : high.value;
}

Trace trace_of(const std::string& text) {
  File file = File::temporary();
  file.write_at(0, bytes_of(text));
  TextInput input{LineReader(std::move(file))};
  TraceWriter writer;
  read_text_trace(input, writer);
  return Trace(writer.finish());
}

double cycles_of(const Trace& trace, const Config& config) {
  return simulate(trace, config, {.threads = 1}).front().metrics["cycles"];
}

Experiment each_step(const std::string& text, unsigned steps) {
  const Trace shorter = trace_of(fmt::format(fmt::runtime(text), steps));
  const Trace longer = trace_of(fmt::format(fmt::runtime(text), 2 * steps));
  return [=](const Config& config) {
    return (cycles_of(longer, config) - cycles_of(shorter, config)) / steps;
  };
}

double cycles_in(double microseconds, const Config& config) {
  return microseconds * number_of(config, "sm.clock") / 1e6;
}

Experiment period_of(const std::string& steps, bool in_graph) {
  const auto chain = [&](unsigned length) {
    std::string text = in_graph ? "graph\n" : "";
    for (unsigned index = 0; index < length; ++index) {
      text += steps;
    }
    return trace_of(text + (in_graph ? "endgraph\n" : ""));
  };
  constexpr unsigned kLength = 3;
  return [shorter = chain(kLength), longer = chain(2 * kLength)](const Config& config) {
    const auto time = [&](const Trace& trace) {
      return simulate(trace, config, {.threads = 1}, {}).time_us;
    };
    return cycles_in(time(longer) - time(shorter), config) / kLength;
  };
}

Config one_sm(const Draft& draft) {
  Config config = draft.config();
  config.set("sm.count", "1");
  return config;
}

double timer_cycles(const Draft& draft) {
  return draft.row("l2.timed_l1_hit") - draft["l1.latency"];
}

void fit_key(Draft& draft, std::string_view key, const Range& range, const Config& config,
             const Experiment& experiment, const Draft::Rule& target) {
  draft.derive(key, Setting::Source::Fitted,
               [&] { return solve(config, key, range, experiment, target()); });
}

}  // namespace gpusim
