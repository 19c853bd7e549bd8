#pragma once

#include "render/json.hpp"
#include "report/launch_schedule.hpp"

namespace gpusim {

/// What page/program.js shows: the summary, the steps over time, and the time by kind of step.
Json program_panel_of(const ProgramResult& program, const LaunchSchedule& schedule);

}  // namespace gpusim
