#pragma once

#include <string>

#include "report/run_report.hpp"

namespace gpusim {

/// The grid, the block, and the registers and shared memory that they take.
std::string describe_launch(const KernelInfo& kernel);
std::string describe_occupancy(const KernelResult& result);

/// A note under the label of its level. One that says "incomplete" cannot be missed.
std::string format_note(const Note& note, const Style& style);

/// Where one kernel's time and traffic went, and which instructions are to blame.
std::string kernel_screen(const KernelResult& result, const TerminalOptions& options);

}  // namespace gpusim
