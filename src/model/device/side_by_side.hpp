#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "device/gpu.hpp"

namespace gpusim {

/// Does what time_alone() would for each of `kernels` in turn. A kernel that starts on a GPU that
/// has been reset owes nothing to the others, so several run at once, each on a GPU of its own
/// like `machine`, and they share its number of threads.
///
/// `on_report` stands in for that of `options`, and is also given the kernel's place in `kernels`.
/// The reports come in order, and so does an exception. All callbacks are on the calling thread.
void time_side_by_side(std::span<Work* const> kernels, Gpu& machine, const LaunchOptions& options,
                       const std::function<void(std::size_t, const LaunchReport&)>& on_report,
                       const Gpu::OnProgress& on_progress);

}  // namespace gpusim
