// Reads the instruction counts in what `ncu --import --csv --page raw` prints.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/journal.hpp"

namespace gpusim::capture {

struct ProfiledLaunch {
  std::string name;  ///< Mangled.
  std::string grid;
  std::string block;
  ExecutionCounts counts;
};

/// The metrics that count each instruction.
constexpr std::string_view kCountMetrics =
    "inst_executed,thread_inst_executed,thread_inst_executed_true,launch__function_pcs";

/// From a raw page with mangled names, and the details of those metrics' instances.
std::vector<ProfiledLaunch> read_profile(std::string_view raw_page);

constexpr std::size_t kHeadingLines = 2;

/// The lines of a raw page's table: the headings, the units, then one for each launch.
std::vector<std::string_view> table_lines(std::string_view page);

/// For each expected launch, the profiled one with the same name and shape and the same rank among
/// those; null if there is none.
std::vector<const ProfiledLaunch*> pair_launches(const std::vector<const Launch*>& expected,
                                                 const std::vector<ProfiledLaunch>& profiled);

}  // namespace gpusim::capture
