// A sweep's results for people and for programs. None holds a date or a host's timing.
#pragma once

#include <iosfwd>
#include <string>

#include "gpusim/terminal.hpp"
#include "sweep/results.hpp"

namespace gpusim::sweep {

/// A row for each trace, point and kernel that has a result.
void write_kernel_csv(std::ostream& out, const Results& results);
/// A row for each trace and point, with or without one.
void write_workload_csv(std::ostream& out, const Results& results);
void write_json(std::ostream& out, const Results& results);
void write_page(std::ostream& out, const Results& results);

std::string summary_of(const Results& results, const Style& style);

}  // namespace gpusim::sweep
