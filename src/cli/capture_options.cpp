#include "cli/capture_options.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "gpusim/results.hpp"

namespace gpusim::cli {
namespace {

using capture::LaunchChooser;
using capture::LaunchFilter;
using capture::LaunchRange;

void check_combination(const Arguments& arguments) {
  arguments.refuse_together("profile", {"single-run"});
  arguments.refuse_together("last-of-each", {"nth-of-each"});
  arguments.refuse_together(
      "list", {"output", "profile", "last-of-each", "single-run", "buffer", "keep-spool"});
  arguments.refuse_together(
      "from-spool", {"list", "kernel", "launches", "profiler-range", "last-of-each", "nth-of-each",
                     "profile", "single-run", "buffer", "keep-spool"});
  const std::vector<std::string>& command = arguments.operands();
  if (arguments.has("from-spool") && !command.empty()) {
    throw InputError(
        fmt::format("--from-spool runs no program, yet {} is given", quote(command[0])));
  }
  if (!arguments.has("from-spool") && command.empty()) {
    throw InputError("no program is given, as in 'gpusim capture -o app.gtrace -- ./app'");
  }
}

/// Reads "7", "3-5" or "100-".
LaunchRange read_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, '-');
  const std::optional<std::uint64_t> first = parse_unsigned(ends.front());
  const std::optional<std::uint64_t> last =
      ends.back().empty() ? LaunchRange().last : parse_unsigned(ends.back());
  if (ends.size() > 2 || !first || !last || *first == 0 || *last < *first) {
    throw InputError(
        fmt::format("--launches takes numbers from 1 and rising ranges, as in 3-5,9,100-; not {}",
                    quote(text)));
  }
  return {*first, *last};
}

LaunchFilter read_filter(const Arguments& arguments) {
  LaunchFilter filter;
  filter.name_pattern = join(arguments.values("kernel"), "|");
  for (const std::string& list : arguments.values("launches")) {
    for (const std::string_view range : split(list, ',')) {
      filter.ranges.push_back(read_range(range));
    }
  }
  filter.profiler_range = arguments.has("profiler-range");
  filter.nth_of_each = arguments.number("nth-of-each", 1, UINT32_MAX).value_or(0);
  try {
    const LaunchChooser trial(filter);
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("--kernel takes a regular expression, and {} is none: {}",
                                 quote(filter.name_pattern), error.what()));
  }
  return filter;
}

/// Those that define gpusim's metrics, and a few that explain a difference from them.
std::vector<std::string> profile_counters() {
  std::vector<std::string> counters = {"sm__cycles_active.max", "gpu__time_duration.sum",
                                       "lts__t_sectors_srcunit_ltcfabric.sum",
                                       "launch__shared_mem_config_size"};
  for (const MetricDefinition& metric : kernel_metrics()) {
    if (!metric.nsight_counter.empty()) {
      counters.emplace_back(metric.nsight_counter);
    }
  }
  return counters;
}

}  // namespace

Options capture_options() {
  return {
      as_output({"output,o", "FILE", "the trace to write"}),
      {"list", "", "list the launches that the options choose, and record none"},
      {"kernel", "REGEX", "choose kernels whose name contains a match", true},
      {"launches", "LIST", "choose launches by number, from 1, as in 3-5,9,100-", true},
      {"profiler-range", "", "choose launches between cudaProfilerStart and cudaProfilerStop"},
      {"nth-of-each", "N", "choose only the Nth launch of each kernel"},
      {"last-of-each", "", "choose only the last launch of each kernel; takes one more run"},
      {"profile", "", "also save Nsight Compute's counters beside the trace, for 'validate'"},
      {"single-run", "", "do not run the program again to count instructions"},
      {"buffer", "SIZE", "pinned memory for records on their way to disk (default 64MiB)"},
      as_output({"keep-spool", "FOLDER", "keep the raw records in this folder"}),
      {"from-spool", "FOLDER", "make the trace from a kept spool; needs no GPU"},
  };
}

CaptureOptions read_capture_options(const Arguments& arguments) {
  check_combination(arguments);
  CaptureOptions options{.command = arguments.operands(),
                         .request = {.filter = read_filter(arguments)},
                         .list = arguments.has("list"),
                         .last_of_each = arguments.has("last-of-each"),
                         .single_run = arguments.has("single-run"),
                         .kept_spool = arguments.value("keep-spool"),
                         .earlier_spool = arguments.value("from-spool")};
  if (!options.list) {
    options.output = arguments.required("output");
  }
  if (const std::optional<std::uint64_t> bytes = arguments.size("buffer", 4 << 10, 4ULL << 30)) {
    options.request.buffer_bytes = *bytes;
  }
  if (arguments.has("profile")) {
    options.counters = profile_counters();
  }
  return options;
}

}  // namespace gpusim::cli
