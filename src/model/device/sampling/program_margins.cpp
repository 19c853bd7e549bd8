#include "device/sampling/program_margins.hpp"

#include <algorithm>

#include "device/sampling/margins.hpp"

namespace gpusim {
namespace {

// A transfer is simulated, but may find the L2 in another state than in the exact run.
constexpr double kMarginWithinGpu = 0.02;
constexpr double kMarginOverLink = 0.001;
constexpr double kMarginOfWrites = 0.01;

double margin_of(const Margins& margins, std::string_view key) {
  const std::span<const MetricDefinition> metrics = kernel_metrics();
  return margins.kernel.at(std::ranges::find(metrics, key, &MetricDefinition::key) -
                           metrics.begin());
}

/// The L2 lacks what reused launches left dirty, so only the counts can tell how much that is.
void balance(WrittenBytes& written) {
  written.overwritten = std::min(written.overwritten, written.total);
  written.to_dram = std::min(written.to_dram, written.total - written.overwritten);
  written.still_dirty = written.total - written.overwritten - written.to_dram;
}

}  // namespace

void ProgramMargins::add(std::size_t step, const LaunchReport& report) {
  microseconds_[step] = report.margins ? margin_of(*report.margins, "time_us") : 0;
  written_bytes_ += report.margins ? margin_of(*report.margins, "dram.write.bytes") : 0;
}

void ProgramMargins::set_intervals(ProgramResult& program) const {
  if (microseconds_.empty()) {
    return;
  }
  double of_kernels = 0;
  double of_transfers = 0;
  for (auto [index, margin] : microseconds_) {
    ProgramStep& step = program.steps[index];
    if (step.activity == Activity::Kernel) {
      of_kernels += margin;
    } else {
      margin = step.time_us * (step.engine == Engine::Compute ? kMarginWithinGpu : kMarginOverLink);
      of_transfers += margin;
    }
    step.time_us_interval = interval_around(step.time_us, margin);
  }
  ProgramResult::Intervals& intervals = program.intervals.emplace();
  intervals.time_us = interval_around(program.time_us, of_kernels + of_transfers);
  intervals.kernel_time_us = interval_around(program.kernel_time_us, of_kernels);
  if (program.written) {
    WrittenBytes& written = *program.written;
    balance(written);
    const double margin = written_bytes_ + kMarginOfWrites * static_cast<double>(written.total);
    intervals.overwritten = interval_around(static_cast<double>(written.overwritten), margin);
    intervals.to_dram = interval_around(static_cast<double>(written.to_dram), margin);
    intervals.still_dirty = interval_around(static_cast<double>(written.still_dirty), margin);
  }
}

}  // namespace gpusim
