#pragma once

#include <iosfwd>

#include "cli/command_line.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/scenario.hpp"

namespace gpusim::cli {

/// --grid, --block, --arg and the others that describe a launch of a kernel's source, but for
/// --kernel, which each subcommand words for itself.
Options launch_options();
TraceRequest launch_request_from(const Arguments& arguments);

/// Shows progress, and sends what the kernel prints to `console`.
Trace trace_launch(TraceRequest request, std::ostream& console);

/// For a command that launches nothing. Throws InputError if the path is a kernel's source.
void refuse_kernel_source(const std::filesystem::path& path);

/// The options that say how to read a trace or launch a source, without those that write files.
Options scenario_options();

/// The first operand, with the kernels of --kernel and the caches of --caches. A kernel's source is
/// launched. Anything else refuses the launch options, and is opened unless `opened` stands for it.
Scenario scenario_from(const Arguments& arguments, const Config& config,
                       const Trace* opened = nullptr);

}  // namespace gpusim::cli
