// The trials that change a kernel, since no key of the GPU relieves its bottleneck.
#pragma once

#include <cstddef>
#include <functional>
#include <map>

#include "config/gpu_config.hpp"
#include "gpusim/results.hpp"
#include "gpusim/trace.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::what_if {

/// Adds a changed form of a kernel to a trace.
using Rewrite = std::function<void(TraceWriter&, const KernelReader&)>;
/// By the launch's place in its trace.
using Rewrites = std::map<std::size_t, Rewrite>;

// Each of these is empty for a launch that it cannot help.
Rewrite in_twice_the_blocks(const KernelReader& kernel, const GpuConfig& gpu,
                            const KernelResult& result);
Rewrite with_two_copies_of_atomics(const KernelReader& kernel, const GpuConfig& gpu,
                                   const KernelResult& result);

Trace rewritten(const Trace& trace, const Rewrites& rewrites);

}  // namespace gpusim::what_if
