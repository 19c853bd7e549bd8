// An Accel-Sim trace has every look that a warp took at an mbarrier, and none of their results.
#pragma once

#include "trace/trace_writer.hpp"

namespace gpusim {

/// Copies a kernel in which each look is a wait, leaving one wait for each spin. If the trace is
/// incomplete, or some wait would never end, the copy has no mbarriers and is marked incomplete.
/// Throws InputError if an argument is out of range.
void copy_with_settled_waits(const KernelReader& kernel, TraceWriter& trace);

}  // namespace gpusim
