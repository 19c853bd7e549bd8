#pragma once

#include "gpusim/sweep.hpp"

namespace gpusim::cli {

/// Does each of a sweep's runs in a forked copy of this process, for SweepOptions::isolate. A new
/// policy that crashes, or a config that takes all of the host's memory, then costs one run rather
/// than the sweep. No child outlives the call.
///
/// The process must have no second thread. A child would inherit any lock that such a thread held,
/// the allocator's for one, and wait for it for ever.
void run_in_child_processes(const std::vector<sweep::RunTask>& tasks, unsigned at_once);

}  // namespace gpusim::cli
