#pragma once

#include <iosfwd>

#include "cli/command_line.hpp"
#include "gpusim/emulate.hpp"

namespace gpusim::cli {

/// --grid, --block, --arg and the others that describe a launch of a kernel's source, but for
/// --kernel, which each subcommand words for itself.
Options launch_options();
TraceRequest launch_request_from(const Arguments& arguments);

/// Shows progress, and sends what the kernel prints to `console`.
Trace trace_launch(TraceRequest request, std::ostream& console);

/// For a command that launches nothing. Throws InputError if the path is a kernel's source.
void refuse_kernel_source(const std::filesystem::path& path);

struct TraceOperand {
  Trace trace;
  /// Those of --kernel. A source has none, as --kernel has chosen what to launch.
  std::vector<std::string> kernel_choices;
};

/// The places of the chosen kernels. A trace of nothing but copies can be run too, and gives none.
std::vector<std::size_t> kernels_to_run(const TraceOperand& operand);

/// The first operand. A kernel's source is launched; anything else refuses these options, and is
/// opened unless `opened` already stands for it.
TraceOperand open_trace_operand(const Arguments& arguments, const Trace* opened = nullptr);

}  // namespace gpusim::cli
