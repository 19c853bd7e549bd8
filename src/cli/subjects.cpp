#include "cli/subjects.hpp"

#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/standard_output.hpp"

namespace gpusim::cli {

Options subject_options() {
  Options options = import_options() + launch_options();
  // Writing files about one launch is `gpusim trace`'s job.
  std::erase_if(options, [](const Option& option) { return option.is_output; });
  return options;
}

what_if::Subject subject_from(const Arguments& arguments, const Config& config,
                              const Trace* opened) {
  const TraceOperand operand = open_trace_operand(arguments, opened);
  const SimulationOptions options{.caches = caches_from(arguments),
                                  .kernels = kernels_to_run(operand)};
  return {arguments.operands().front(), {operand.trace, config, options}};
}

BatchOptions batch_options_from(const Arguments& arguments, ProgressBar& bar) {
  return {threads_from(arguments), shown_on(bar)};
}

void log_warnings(const std::vector<Note>& warnings, std::string_view lead) {
  for (const Note& note : warnings) {
    log_trace_note(note, lead);
  }
}

}  // namespace gpusim::cli
