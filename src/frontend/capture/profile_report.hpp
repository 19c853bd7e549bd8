// Reads the instruction counts in what `ncu --import --csv --page raw` prints.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/journal.hpp"

namespace gpusim::capture {

struct ProfiledLaunch {
  std::size_t row = 0;  ///< In the table, below its headings.
  ExecutionCounts counts;
};

/// The metrics that count each instruction.
constexpr std::string_view kCountMetrics =
    "inst_executed,thread_inst_executed,thread_inst_executed_true,launch__function_pcs";

constexpr std::size_t kHeadingLines = 2;

/// The lines of a raw page's table: the headings, the units, then one for each launch.
std::vector<std::string_view> table_lines(std::string_view page);

/// For each expected launch, the profiled one with the same name and shape and the same rank among
/// those; it has no counts if there is none. The page has mangled names, and the details of the
/// instances of kCountMetrics.
std::vector<ProfiledLaunch> read_profile(std::string_view raw_page,
                                         const std::vector<const Launch*>& expected);

}  // namespace gpusim::capture
