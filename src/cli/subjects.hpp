// What `gpusim compare` and `gpusim sensitivity` read from their arguments.
#pragma once

#include "cli/command_line.hpp"
#include "compare/subject.hpp"
#include "render/progress_bar.hpp"

namespace gpusim::cli {

/// The options that say how to read a trace, or how to launch a kernel's source.
Options subject_options();

/// The first operand, with the kernels that --kernel chooses and the caches of --caches. If
/// `opened` is given, it stands for the trace.
what_if::Subject subject_from(const Arguments& arguments, const Config& config,
                              const Trace* opened = nullptr);

/// With the threads of --threads, and progress on `bar`.
BatchOptions batch_options_from(const Arguments& arguments, ProgressBar& bar);

/// For when no screen carries them.
void log_warnings(const std::vector<Note>& warnings, std::string_view lead);

}  // namespace gpusim::cli
