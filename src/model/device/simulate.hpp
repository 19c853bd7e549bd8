#pragma once

#include "device/gpu.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim {

/// The public simulate(), with control over how the host runs it.
ProgramResult simulate(const Trace& trace, const GpuConfig& gpu, const SimulationOptions& options,
                       const HostOptions& host, const std::function<void(KernelResult)>& on_result);

}  // namespace gpusim
