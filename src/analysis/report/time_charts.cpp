#include "report/time_charts.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/lists.hpp"
#include "render/program_screen.hpp"

namespace gpusim {
namespace {

/// In the order of the legend in page/program.js: kernels, copies and migration.
std::size_t colour_of(Activity activity) {
  return is_migration(activity) ? 2 : static_cast<std::size_t>(activity != Activity::Kernel);
}

/// One lane's steps, as a series for each name.
class LaneDrawing {
 public:
  explicit LaneDrawing(const ProgramResult& program) : program_(program) {}

  /// A step too short to see is widened, and the steps that it then covers are left out.
  void add(const ProgramStep& step, const std::string& name) {
    const double end = percent_of_program(span_of(step).end, program_);
    if (end <= drawn_until_) {
      return;
    }
    double start = percent_of_program(step.start_us, program_);
    const double running = percent_of_program(running_span_of(step).start, program_);
    if (running - start >= kThinnestPercent) {
      series_of(step, "Launch overhead or gap", true).push_back({start, running - start});
      start = running;
    }
    const double length = std::max(end - start, kThinnestPercent);
    series_of(step, name, false).push_back({start, length});
    drawn_until_ = start + length;
  }

  std::vector<chart::IntervalSeries> series() const {
    return transformed(series_, [](const auto& entry) { return entry.second; });
  }

 private:
  static constexpr double kThinnestPercent = 0.05;

  std::vector<chart::Interval>& series_of(const ProgramStep& step, const std::string& name,
                                          bool pale) {
    const std::size_t colour = colour_of(step.activity);
    const chart::IntervalSeries empty{name, colour, pale};
    return series_.try_emplace({pale, colour, name}, empty).first->second.intervals;
  }

  const ProgramResult& program_;
  std::map<std::tuple<bool, std::size_t, std::string>, chart::IntervalSeries> series_;
  double drawn_until_ = -1;
};

}  // namespace

std::vector<chart::SplitSvg> draw_timeline(const std::vector<TimeSlice>& timeline,
                                           const GpuConfig& gpu) {
  if (timeline.empty()) {
    return {};
  }
  chart::XyChart bandwidth{"Bandwidth over time", {"active cycles"}, {"bandwidth", "GB/s"}};
  bandwidth.series = {{"Crossbar"}, {"DRAM reads"}, {"DRAM writes"}};
  chart::XyChart occupancy{"Occupancy over time", {"active cycles"}, {"occupancy", "%"}};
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

std::vector<std::string> draw_lanes(const StepTrack& track, const ProgramResult& program,
                                    const LaunchSchedule& schedule) {
  // In a fuller lane, kernels are too thin to point at, and their names would only slow the page.
  constexpr std::size_t kMostNamed = 200;
  return transformed(track.lanes, [&](const std::vector<std::size_t>& lane) {
    LaneDrawing drawing(program);
    for (const std::size_t place : lane) {
      const ProgramStep& step = program.steps[place];
      drawing.add(step, lane.size() <= kMostNamed ? schedule.label_of_step(place) : label_of(step));
    }
    return draw_track(track.label, drawing.series());
  });
}

}  // namespace gpusim
