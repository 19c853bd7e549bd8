#pragma once

#include <vector>

#include "device/gpu.hpp"
#include "trace/event.hpp"

namespace gpusim {

/// Turns counts into what a user reads. `allocations` are those that the run counted for.
KernelResult make_result(const KernelReader& kernel, const GpuConfig& gpu, const KernelRun& run,
                         const std::vector<const Event*>& allocations);

}  // namespace gpusim
