// Runs a trace exactly and sampled, on a GPU small enough for short kernels to reach a steady
// state.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "model/device/written_program.hpp"
#include "support/catch.hpp"

namespace gpusim::test {

inline Config small_gpu(const Overrides& more = {}) {
  Overrides all = {
      {"sm.count", "4"}, {"l2.slices", "4"}, {"l2.size", "640KiB"}, {"dram.channels", "4"}};
  all.insert(all.end(), more.begin(), more.end());
  return h100_with(all);
}

inline Trace trace_of(const std::string& text) {
  const ScratchFolder folder;
  return Trace::open(folder.write("program.txt", text));
}

/// The script once for each number from 0, which stands in it for {0}.
inline std::string repeated(unsigned times, const std::string& script) {
  std::string text;
  for (unsigned time = 0; time < times; ++time) {
    text += fmt::format(fmt::runtime(script), time);
  }
  return text;
}

inline Simulated run_trace(const Trace& trace, const Config& config,
                           const SimulationOptions& options) {
  Simulated run;
  run.program = simulate(trace, config, options,
                         [&](KernelResult each) { run.kernels.push_back(std::move(each)); });
  return run;
}

struct BothWays {
  Simulated exact;
  Simulated sampled;

  BothWays(const Trace& trace, const Config& config, SimulationOptions options = {}) {
    options.threads = 1;
    exact = run_trace(trace, config, options);
    options.sample = true;
    sampled = run_trace(trace, config, options);
  }
  explicit BothWays(const std::string& text, const SimulationOptions& options = {})
      : BothWays(trace_of(text), small_gpu(), options) {}

  double error() const { return std::abs(sampled.program.time_us / exact.program.time_us - 1); }

  bool interval_covers() const {
    const double time = sampled.program.time_us;
    const Interval interval =
        sampled.program.intervals ? sampled.program.intervals->time_us : Interval{time, time};
    return interval.low <= exact.program.time_us && exact.program.time_us <= interval.high;
  }

  Sampling sampling(std::size_t kernel = 0) const {
    return sampled.kernels.at(kernel).sampling.value();
  }

  std::size_t count(Sampling::Method method) const {
    return std::ranges::count(sampled.kernels, method, [](const KernelResult& each) {
      return each.sampling.value().method;
    });
  }

  double simulated_share() const {
    double simulated = 0;
    double all = 0;
    for (const KernelResult& kernel : sampled.kernels) {
      simulated += static_cast<double>(kernel.sampling.value().simulated_instructions);
      all += kernel.metrics["instructions"];
    }
    return simulated / all;
  }

  /// The keys of the figures that have no interval, and yet are not the exact run's.
  std::string unmarked_differences() const {
    std::string keys;
    const auto compare = [&keys](const Metrics& ours, const Metrics& theirs) {
      for (const MetricDefinition& metric : ours.definitions()) {
        if (!ours.interval(metric.key) && ours[metric.key] != theirs[metric.key]) {
          keys.append(metric.key).append(" ");
        }
      }
    };
    for (std::size_t index = 0; index < exact.kernels.size(); ++index) {
      const KernelResult& ours = sampled.kernels.at(index);
      const KernelResult& theirs = exact.kernels[index];
      compare(ours.metrics, theirs.metrics);
      for (std::size_t place = 0; place < theirs.instructions.size(); ++place) {
        compare(ours.instructions.at(place).metrics, theirs.instructions[place].metrics);
      }
      for (const AllocationResult& allocation : ours.allocations) {
        const auto same =
            std::ranges::find(theirs.allocations, allocation.address, &AllocationResult::address);
        if (same != theirs.allocations.end()) {
          compare(allocation.metrics, same->metrics);
        }
      }
    }
    return keys;
  }

  /// What must hold of every sampled run.
  void check(double most_error) const {
    CAPTURE(exact.program.time_us, sampled.program.time_us, simulated_share());
    CHECK(error() <= most_error);
    CHECK(interval_covers());
    CHECK(unmarked_differences().empty());
  }
};

}  // namespace gpusim::test
