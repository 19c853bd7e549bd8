#pragma once

#include <string>

#include "gpusim/results.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim {

/// The grid, the block, and the registers and shared memory that they take.
std::string describe_launch(const KernelInfo& kernel);
std::string describe_occupancy(const KernelResult& result);

/// Where one kernel's time and traffic went, and which instructions are to blame.
std::string kernel_screen(const KernelResult& result, const TerminalOptions& options);

}  // namespace gpusim
