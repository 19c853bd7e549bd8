#include "cli/scenarios.hpp"

#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"

namespace gpusim::cli {

Options scenario_options() {
  Options options = import_options() + launch_options();
  // Writing files about one launch is `gpusim trace`'s job.
  std::erase_if(options, [](const Option& option) { return option.is_output; });
  return options;
}

Scenario scenario_from(const Arguments& arguments, const Config& config, const Trace* opened) {
  const TraceOperand operand = open_trace_operand(arguments, opened);
  return {operand.trace, config, operand.kernel_choices, caches_from(arguments),
          arguments.operands().front()};
}

void log_warnings(const std::vector<Note>& warnings, std::string_view lead) {
  for (const Note& note : warnings) {
    log_trace_note(note, lead);
  }
}

}  // namespace gpusim::cli
