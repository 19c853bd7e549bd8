#include "report/time_charts.hpp"

#include <algorithm>

#include "render/program_screen.hpp"

namespace gpusim {
namespace {

/// In the order of the legend in page/program.js: kernels, copies and migration.
std::size_t colour_of(Activity activity) {
  const bool migrates = activity == Activity::PageFaults ||
                        activity == Activity::PrefetchToDevice ||
                        activity == Activity::PrefetchToHost;
  return migrates ? 2 : static_cast<std::size_t>(activity != Activity::Kernel);
}

/// A step too short to see is widened, and the steps that it then covers are left out.
void add_step(std::vector<chart::Interval>& intervals, const chart::Interval& step) {
  constexpr double kThinnestPercent = 0.05;
  if (intervals.empty() ||
      step.start + step.length > intervals.back().start + intervals.back().length) {
    intervals.push_back({step.start, std::max(step.length, kThinnestPercent)});
  }
}

}  // namespace

std::vector<chart::SplitSvg> draw_timeline(const std::vector<TimeSlice>& timeline,
                                           const GpuConfig& gpu) {
  if (timeline.empty()) {
    return {};
  }
  chart::XyChart bandwidth{"Bandwidth over time", "active cycles", "GB/s"};
  bandwidth.series = {{"SMs and L2"}, {"DRAM reads"}, {"DRAM writes"}};
  chart::XyChart occupancy{"Occupancy over time", "active cycles", "percent"};
  occupancy.series = {{"warp slots in use"}};
  const double warp_slots = static_cast<double>(gpu.sm.count) * gpu.sm.max_warps;
  for (const TimeSlice& slice : timeline) {
    const auto cycles = static_cast<double>(slice.cycles);
    const double middle = static_cast<double>(slice.first_cycle) + cycles / 2;
    const double nanoseconds = 1e9 * cycles / static_cast<double>(gpu.sm.clock);
    const auto rate = [&](std::uint64_t bytes) {
      return chart::Point{middle, cycles > 0 ? static_cast<double>(bytes) / nanoseconds : 0};
    };
    bandwidth.series[0].points.push_back(rate(slice.l2_bytes));
    bandwidth.series[1].points.push_back(rate(slice.dram_read_bytes));
    bandwidth.series[2].points.push_back(rate(slice.dram_write_bytes));
    // A mean of full slots can round to just over 100, which would stretch the axis.
    const double percent = std::min(100.0, 100 * slice.resident_warps / warp_slots);
    occupancy.series[0].points.push_back({middle, percent});
  }
  const auto end = static_cast<double>(timeline.back().first_cycle + timeline.back().cycles);
  return {draw_lines(bandwidth, {end, 0}), draw_lines(occupancy, {end, 100})};
}

std::map<Engine, std::string> draw_engines(const ProgramResult& program) {
  std::vector<ProgramStep> steps = program.steps;
  std::ranges::stable_sort(steps, {}, &ProgramStep::start_us);
  std::map<Engine, std::vector<chart::IntervalSeries>> tracks;
  for (const ProgramStep& step : steps) {
    std::vector<chart::IntervalSeries>& track = tracks[step.engine];
    auto series = std::ranges::find(track, label_of(step), &chart::IntervalSeries::name);
    if (series == track.end()) {
      series = track.insert(series, {label_of(step), colour_of(step.activity)});
    }
    add_step(series->intervals, {percent_of_program(step.start_us, program),
                                 percent_of_program(step.time_us, program)});
  }
  std::map<Engine, std::string> drawings;
  for (const auto& [engine, track] : tracks) {
    drawings[engine] = draw_track(label_of(engine), track);
  }
  return drawings;
}

}  // namespace gpusim
