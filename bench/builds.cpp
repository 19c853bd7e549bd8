// Times whole runs of `gpusim run`, so that any build can be set beside this one.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"

namespace gpusim::bench {
namespace {

namespace fs = std::filesystem;

struct ProgramRun {
  fs::path program;
  fs::path trace;
  unsigned threads = 1;
  unsigned copies = 1;  ///< Independent processes, started together.
};

Cost cost_of_run(const ProgramRun& run) {
  const TemporaryFolder folder;
  return cost_apart([&] {
    parallel_for(run.copies, run.copies, [&](std::size_t copy) {
      const Command command{
          .words = {run.program, "run", run.trace, "--threads", std::to_string(run.threads)},
          .log = folder.path() / std::to_string(copy)};
      if (run_command(command).code != 0) {
        throw std::runtime_error(read_text(*command.log));
      }
    });
  });
}

/// The median for each of the runs. They take turns, so that a change in the host's load falls on
/// all of them.
std::vector<double> median_seconds(const std::vector<ProgramRun>& runs, double Cost::*which,
                                   unsigned repeats) {
  std::vector<std::vector<double>> seconds(runs.size());
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t index = 0; index < runs.size(); ++index) {
      seconds[index].push_back(cost_of_run(runs[index]).*which);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : seconds) {
    std::ranges::sort(each);
    medians.push_back(each[each.size() / 2]);
  }
  return medians;
}

std::string name_of(const fs::path& trace) {
  return (trace.has_filename() ? trace : trace.parent_path()).filename().string();
}

void check(const Paths& traces, const Builds& builds) {
  if (traces.empty() || builds.repeats == 0) {
    throw std::runtime_error("name the traces to run, and repeat them at least once");
  }
}

void print_threads(const fs::path& trace, const char* build, const fs::path& program,
                   unsigned threads, unsigned repeats) {
  const ProgramRun alone{program, trace};
  const ProgramRun threaded{program, trace, threads};
  const ProgramRun independent{program, trace, 1, threads};
  // The threaded run is the shortest and varies most, so it is made three times as often.
  std::vector<double> seconds = median_seconds({alone, independent, threaded, threaded, threaded},
                                               &Cost::wall_seconds, repeats);
  std::sort(seconds.begin() + 2, seconds.end());
  const double speed_up = seconds[0] / seconds[3];
  const double throughput = threads * seconds[0] / seconds[1];
  fmt::print("{:<30}{:<7}{:>10.3f}{:>11.3f}{:>10.1f}{:>15.3f}{:>12.1f}{:>6.0f}%\n", name_of(trace),
             build, seconds[0], seconds[3], speed_up, seconds[1], throughput,
             100 * speed_up / throughput);
}

}  // namespace

void compare_builds(const Paths& traces, const Builds& builds) {
  check(traces, builds);
  fmt::print("{:<34}{:>13}{:>13}{:>10}\n", "Trace", "Other, CPU s", "This, CPU s", "Speed-up");
  GeometricMean speed_up;
  for (const fs::path& trace : traces) {
    const std::vector<double> seconds = median_seconds({{builds.other, trace}, {builds.own, trace}},
                                                       &Cost::cpu_seconds, builds.repeats);
    speed_up.add(seconds[0] / seconds[1]);
    fmt::print("{:<34}{:>13.3f}{:>13.3f}{:>10.2f}\n", name_of(trace), seconds[0], seconds[1],
               seconds[0] / seconds[1]);
  }
  fmt::print("Geometric mean: {:.2f} times as fast\n", speed_up.value());
}

void measure_threads(const Paths& traces, const Builds& builds, unsigned threads) {
  check(traces, builds);
  fmt::print("{:<30}{:<7}{:>10}{:>11}{:>10}{:>15}{:>12}{:>7}\n", "Trace, in wall seconds", "Build",
             "1 thread", fmt::format("{} threads", threads), "Speed-up",
             fmt::format("{} independent", threads), "Throughput", "Share");
  for (const fs::path& trace : traces) {
    if (!builds.other.empty()) {
      print_threads(trace, "other", builds.other, threads, builds.repeats);
    }
    print_threads(trace, "this", builds.own, threads, builds.repeats);
  }
}

}  // namespace gpusim::bench
