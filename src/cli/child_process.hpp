#pragma once

#include "gpusim/sweep.hpp"

namespace gpusim::cli {

/// Does a sweep's run in a forked copy of this process, for SweepOptions::isolate. A new policy
/// that crashes, or a config that takes all of the host's memory, then costs one run rather than
/// the sweep. The child never outlives this process.
sweep::RunFailure run_in_child_process(const sweep::RunTask& task, const sweep::OnProgress& report);

}  // namespace gpusim::cli
