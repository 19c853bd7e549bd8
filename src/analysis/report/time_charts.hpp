#pragma once

#include <string>
#include <vector>

#include "config/gpu_config.hpp"
#include "gpusim/program.hpp"
#include "render/chart/chart.hpp"
#include "report/launch_schedule.hpp"
#include "report/step_tracks.hpp"

namespace gpusim {

/// A kernel's bandwidth and its occupancy over time; nothing if the timeline is empty.
std::vector<chart::SplitSvg> draw_timeline(const std::vector<TimeSlice>& timeline,
                                           const GpuConfig& gpu);
/// A row of a Gantt chart, as SVG, for each lane. The launch at the start of a step is pale.
std::vector<std::string> draw_lanes(const StepTrack& track, const ProgramResult& program,
                                    const LaunchSchedule& schedule);

}  // namespace gpusim
