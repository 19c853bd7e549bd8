// What `gpusim compare` and `gpusim sensitivity` read from their arguments.
#pragma once

#include "cli/command_line.hpp"
#include "gpusim/scenario.hpp"

namespace gpusim::cli {

/// The options that say how to read a trace, or how to launch a kernel's source.
Options scenario_options();

/// The first operand, with the kernels that --kernel chooses and the caches of --caches. If
/// `opened` is given, it stands for the trace.
Scenario scenario_from(const Arguments& arguments, const Config& config,
                       const Trace* opened = nullptr);

/// Logs them to standard error, for when no terminal report shows them.
void log_warnings(const std::vector<Note>& warnings, std::string_view lead);

}  // namespace gpusim::cli
