#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/gpu_config.hpp"
#include "gpusim/program.hpp"
#include "render/chart/chart.hpp"

namespace gpusim {

/// A kernel's bandwidth and its occupancy over time; nothing if the timeline is empty.
std::vector<chart::SplitSvg> draw_timeline(const std::vector<TimeSlice>& timeline,
                                           const GpuConfig& gpu);
/// A Gantt track, as SVG, for each engine that the program uses.
std::map<Engine, std::string> draw_engines(const ProgramResult& program);

}  // namespace gpusim
