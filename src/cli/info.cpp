#include <iostream>

#include "base/output_file.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/subcommands.hpp"
#include "info/trace_description.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Describes a trace of any format without simulating it: its kernels, their accesses, the host's
copies and allocations, and what had to be assumed. It reads the whole trace, so it also checks one.

Examples:
  gpusim info app.gtrace
  gpusim info traces/kernelslist.g --json -
)";

int run(const Arguments& arguments) {
  refuse_kernel_source(arguments.operands[0]);
  const Trace trace = Trace::open(arguments.operands[0], import_options_from(arguments));
  const std::optional<std::string> json_path = arguments.value("json");
  if (json_path) {
    OutputFile json(*json_path, trace.sources());
    describe_trace_as_json(trace, json.stream());
    json.commit();
  }
  if (json_path != "-") {
    describe_trace(trace, arguments.has("all"), std::cout);
  }
  return kExitDone;
}

}  // namespace

Subcommand info_subcommand() {
  return {
      .name = "info",
      .summary = "describe a trace",
      .usage = "TRACE [OPTIONS]",
      .description = kDescription,
      .options = Options{as_output({"json", "FILE|-", "write the description as JSON"}),
                         {"all", "", "list every launch, however many there are"}} +
                 import_options(),
      .operands = {1, 1},
      .run = run,
  };
}

}  // namespace gpusim::cli
