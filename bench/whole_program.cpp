#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "benchmarks.hpp"
#include "cost.hpp"

namespace gpusim::bench {
namespace {

constexpr std::size_t kProgramRuns = 5;

/// From the start of the command to the end of its report.
double seconds_to_report(const char* compiler, const TemporaryFolder& cache) {
  const Command command{{GPUSIM_EXECUTABLE, "run", GPUSIM_VECTOR_ADD, "--compiler", compiler},
                        {{"GPUSIM_CACHE", cache.path()}},
                        cache.path() / "output"};
  ExitStatus status;
  const Cost cost = cost_of([&] { status = run_command(command); });
  if (status.code != 0) {
    throw std::runtime_error(read_text(*command.log));
  }
  return cost.wall_seconds;
}

double median_of(std::array<double, kProgramRuns> seconds) {
  std::ranges::sort(seconds);
  return seconds[kProgramRuns / 2];
}

}  // namespace

void measure_whole_program() {
  fmt::print("{:<24}{:>16}{:>16}\n", "vector_add.cu, by", "empty cache, s", "unchanged, s");
  for (const char* compiler : {"nvcc", "clang"}) {
    std::array<double, kProgramRuns> first{};
    std::array<double, kProgramRuns> again{};
    try {
      for (std::size_t run = 0; run < kProgramRuns; ++run) {
        const TemporaryFolder cache;
        first[run] = seconds_to_report(compiler, cache);
        again[run] = seconds_to_report(compiler, cache);
      }
      fmt::print("{:<24}{:>16.2f}{:>16.2f}\n", compiler, median_of(first), median_of(again));
    } catch (const std::runtime_error& error) {
      fmt::print("{:<24}{}", compiler, error.what());
    }
  }
}

}  // namespace gpusim::bench
