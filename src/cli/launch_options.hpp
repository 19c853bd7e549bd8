#pragma once

#include <iosfwd>

#include "cli/command_line.hpp"
#include "gpusim/emulate.hpp"
#include "gpusim/scenario.hpp"

namespace gpusim::cli {

/// Those that say how to compile, run a program or launch one kernel, but for --kernel, which each
/// subcommand words for itself.
Options launch_options();
/// --grid, --block, --arg and the others that only the launch of one kernel takes.
Options single_launch_options();

CompileOptions compile_options_from(const Arguments& arguments);
Code code_from(const Arguments& arguments);
std::uint64_t instruction_limit_from(const Arguments& arguments);
TraceRequest launch_request_from(const Arguments& arguments);

/// Shows progress, and sends what the kernel prints to `console`.
Trace trace_launch(TraceRequest request, std::ostream& console);

/// For a command that launches nothing. Throws InputError if the path is a kernel's source.
void refuse_kernel_source(const std::filesystem::path& path);

/// The options that say how to read a trace or launch a source, without those that write files.
Options scenario_options();

/// What a command is to simulate.
struct Subject {
  std::optional<Scenario> scenario;  ///< Absent if a program left nothing to simulate.
  int exit_status = kExitDone;       ///< Not 0 if a program or one of its kernels failed.

  /// Throws InputError if there is none.
  const Scenario& required() const;
};

/// The first operand, with the kernels of --kernel and the caches of --caches. A program is run,
/// and a kernel's source launched. Anything else refuses the launch options, and is opened unless
/// `opened` stands for it.
Subject subject_from(const Arguments& arguments, const Config& config,
                     const Trace* opened = nullptr);

}  // namespace gpusim::cli
