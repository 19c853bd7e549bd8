#include <iostream>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/program_options.hpp"
#include "cli/result_files.hpp"
#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/sensitivity.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Answers "what should this GPU have more of?" for one trace. It doubles each resource in turn, makes
ideal each that can be, and ranks the gains. Each row has the --set flags that make that GPU, or
says how the kernels were changed. This takes about 35 simulations, on all cores.
TRACE is anything that 'gpusim run' takes.

Examples:
  gpusim sensitivity app.gtrace
  gpusim sensitivity app.gtrace --config a100 --kernel softmax
  gpusim sensitivity app.gtrace --only l2_size,dram_bandwidth --json -
)";

std::vector<std::string> resources_from(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const std::string& list : arguments.values("only")) {
    append_range(names, transformed(split(list, ','), to_lower));
  }
  return names;
}

int run(const Arguments& arguments) {
  const Config config = config_from(arguments);
  ProgressBar bar = progress_bar();
  const SensitivityOptions options{resources_from(arguments), threads_from(arguments),
                                   shown_with_notice(bar, arguments.has("sample"))};
  const Subject subject = subject_from(arguments, config);
  const Scenario& scenario = subject.required();
  ResultFiles files(arguments, {"json"}, scenario.trace.sources());

  const Sensitivity sensitivity = rank_resources(scenario, options);
  bar.clear();
  files.write("json", [&] { return sensitivity_as_json(sensitivity); });
  files.commit();
  if (files.takes_standard_output()) {
    log_remarks(config);
    log_trace_notes(sensitivity.warnings);
  } else {
    std::cout << sensitivity_as_text(sensitivity, output_style(),
                                     arguments.has("all") || arguments.has("only"));
  }
  return subject.exit_status;
}

}  // namespace

Subcommand sensitivity_subcommand() {
  const Options own = {
      kernel_option(),
      sample_option(),
      {"only", "RESOURCE,...", "try only these, such as sms, l1_size or dram_bandwidth", true},
      {"all", "", "a row for every trial, even if it changes little"},
      as_output({"json", "FILE|-", "write every trial's figures as JSON"}),
  };
  return {
      .name = "sensitivity",
      .summary = "rank what a trace would gain from more of each resource",
      .usage = "TRACE [OPTIONS]",
      .description = kDescription,
      .options = config_options() + own + simulation_options() + scenario_options(),
      .operands = {1, 1},
      .run = run,
      .is_program = is_program,
  };
}

}  // namespace gpusim::cli
