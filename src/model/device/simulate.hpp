#pragma once

#include "device/gpu.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim {

/// The public simulate(), with control over how the host runs it.
ProgramResult simulate(const Trace& trace, const GpuConfig& gpu, const SimulationOptions& options,
                       const HostOptions& host, const std::function<void(KernelResult)>& on_result);

/// For SimulationOptions::threads.
HostOptions host_options(unsigned threads);

/// For cold caches: runs a kernel as a program of its own, and makes that time its latency.
void time_alone(Gpu& machine, Work& kernel, const LaunchOptions& options,
                const Gpu::OnProgress& on_progress);

}  // namespace gpusim
