#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "base/elapsed.hpp"
#include "base/lists.hpp"
#include "base/output_file.hpp"
#include "base/shell_word.hpp"
#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/program_options.hpp"
#include "cli/result_files.hpp"
#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/error.hpp"
#include "gpusim/report.hpp"
#include "scenario/scenario.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Simulates a CUDA program or a trace, and says how long each kernel takes, where its bytes went and
which instructions are to blame; then how long the whole program takes, with its copies and overlap;
and last, what to change in the costliest kernels, with the cycles that each change would save.

A program's sources (.cu, .cpp, .c) are built with nvcc or clang, and its main() runs with no GPU.
Its output goes to standard error, and its exit status is gpusim's. An executable that was linked
with 'gpusim flags' runs too. With --grid, one kernel of a .cu, .ptx or .cubin file is launched, as
'gpusim trace --help' describes.

TRACE is a .gtrace or a text trace, an Accel-Sim kernelslist.g, its folder or one of its kernels,
an NVBit log or a bare list of addresses; - is standard input.

Examples:
  gpusim run app.cu
  gpusim run main.cpp kernels.cu -I include --launches 1-10 -- input.bin
  gpusim run app.gtrace
  gpusim run app.gtrace --config h200 --set l2.size=30MiB --kernel softmax
  gpusim run model.gtrace --sample
  gpusim run app.gtrace --advice all
  gpusim run app.gtrace --timeline timeline.json
  gpusim run app.gtrace --caches cold --kernel 7
  gpusim run app.gtrace --json - | jq '.kernels[].metrics.cycles'
)";

std::vector<std::string> output_options() {
  return {"json", "csv", "instruction-csv", "step-csv", "html", "timeline"};
}

std::vector<std::filesystem::path> inputs_of(const Arguments& arguments,
                                             const HtmlSources& sources) {
  std::vector<std::filesystem::path> inputs = sources.trace.sources();
  if (arguments.has("html")) {
    append_range(inputs, sources.quoted_files());
  }
  return inputs;
}

/// The files that the options ask for, and the summary unless one of them takes its place.
class Outputs {
 public:
  /// Refuses a bad path at once, before anything is simulated.
  Outputs(const Arguments& arguments, const HtmlSources& sources, const RunDescription& run,
          const TerminalOptions& terminal)
      : files_(arguments, output_options(), inputs_of(arguments, sources)) {
    const auto add_report = [&](const char* option, auto make, const auto&... more) {
      if (std::ostream* const out = files_.stream(option)) {
        reports_.push_back(make(*out, run, more...));
      }
    };
    add_report("json", json_report);
    add_report("csv", kernel_csv_report);
    add_report("instruction-csv", instruction_csv_report);
    add_report("step-csv", step_csv_report);
    add_report("html", html_report, sources);
    add_report("timeline", timeline_report, log_warning);
    if (!files_.takes_standard_output()) {
      reports_.push_back(terminal_report(std::cout, run, terminal));
    } else {
      log_remarks(run.config);
    }
    warn_of(run.notes, "");
  }

  void add(const KernelResult& result) {
    warn_of(result.notes, fmt::format("kernel {}: ", result.kernel.number));
    for (const std::unique_ptr<RunReport>& report : reports_) {
      report->add(result);
    }
    // There is no use in going on for a reader who has left, or a disk that is full.
    // Committing standard output throws the reason.
    if (!has_reader()) {
      OutputFile("-").commit();
    }
  }

  void add_program(const ProgramResult& program) {
    warn_of(program.notes, "");
    for (const std::unique_ptr<RunReport>& report : reports_) {
      report->add_program(program);
    }
  }

  bool has_reader() const { return std::cout || files_.has_other_files(); }

  void finish(const std::optional<RunAdvice>& advice) {
    for (const std::unique_ptr<RunReport>& report : reports_) {
      if (advice) {
        report->add_advice(*advice);
      }
      report->finish();
    }
    files_.commit();
  }

 private:
  /// With no summary to carry them, warnings go to standard error, each once.
  void warn_of(const std::vector<Note>& notes, const std::string& subject) {
    constexpr std::size_t kMostWarnings = 20;
    for (const Note& note : notes) {
      if (files_.takes_standard_output() && note.level != Note::Level::Assumption &&
          warned_.size() < kMostWarnings && warned_.insert(note.text).second) {
        log_trace_notes({note}, subject);
      }
    }
  }

  ResultFiles files_;
  std::vector<std::unique_ptr<RunReport>> reports_;
  std::set<std::string> warned_;
};

/// The folders given, then the current one and the trace's.
std::vector<std::filesystem::path> source_folders(const Arguments& arguments) {
  std::vector<std::filesystem::path> folders;
  for (const std::string& folder : arguments.values("sources")) {
    if (std::error_code unreadable; !std::filesystem::is_directory(folder, unreadable)) {
      throw InputError("--sources takes a folder, not " + quote(folder));
    }
    folders.emplace_back(folder);
  }
  folders.emplace_back(".");
  folders.push_back(std::filesystem::path(arguments.operands.front()).parent_path());
  return folders;
}

/// Nothing for no advice. A run that writes only files for programs to read does not pay for it
/// unless it asks.
std::optional<AdviceScope> advice_scope_from(const Arguments& arguments) {
  const bool is_for_a_script =
      !arguments.has("html") &&
      std::ranges::any_of(output_options(), [&](const auto& name) { return arguments.has(name); });
  const std::string choice =
      arguments.choice("advice", {"on", "off", "all"}).value_or(is_for_a_script ? "off" : "on");
  if (choice == "off") {
    return std::nullopt;
  }
  return choice == "all" ? AdviceScope::All : AdviceScope::Costliest;
}

/// Empty if `gpusim explain` could not read the trace as this run did.
std::string explain_command(const Arguments& arguments) {
  const std::string& path = arguments.operands.front();
  std::error_code unreadable;
  const bool is_stored = std::filesystem::is_regular_file(path, unreadable) ||
                         std::filesystem::is_directory(path, unreadable);
  const auto is_given = [&](const Option& option) { return arguments.has(option.long_name()); };
  if (!is_stored || is_program(path) || std::ranges::any_of(launch_options(), is_given) ||
      std::ranges::any_of(import_options(), is_given)) {
    return "";
  }
  std::string command = "gpusim explain " + shell_word(path);
  for (const Option& option : config_options() + Options{{"caches"}}) {
    for (const std::string& value : arguments.values(option.long_name())) {
      command += fmt::format(" --{} {}", option.long_name(), shell_word(value));
    }
  }
  return command;
}

RunAdvice advise_with_progress(const Adviser& adviser, AdviceOptions options) {
  const auto start = ProgressBar::Clock::now();
  ProgressBar bar = progress_bar();
  options.on_progress = shown_on(bar);
  RunAdvice advice = adviser.advise(options);
  bar.clear();
  log_detail(fmt::format("simulated {} for advice in {:.2f} s",
                         count_of(advice.causes_simulated, "change"), seconds_since(start)));
  return advice;
}

void simulate_into(Outputs& outputs, const Trace& trace, const Config& config,
                   SimulationOptions options, const std::optional<AdviceOptions>& advice) {
  Adviser adviser(trace, config, options);
  const auto start = ProgressBar::Clock::now();
  ProgressBar bar = progress_bar();
  options.on_progress = shown_with_notice(bar, options.sample);
  std::uint64_t instructions = 0;
  const ProgramResult program = simulate(trace, config, options, [&](const KernelResult& result) {
    bar.clear();
    instructions += result.kernel.warp_instructions;
    outputs.add(result);
    if (advice) {
      adviser.add(result);
    }
  });
  const double seconds = seconds_since(start);
  bar.clear();
  outputs.add_program(program);
  log_detail(fmt::format("simulated {} in {:.2f} s: {:.2f} million a second",
                         count_of(instructions, "warp instruction"), seconds,
                         static_cast<double>(instructions) / seconds / 1e6));
  outputs.finish(advice && outputs.has_reader()
                     ? std::optional(advise_with_progress(adviser, *advice))
                     : std::nullopt);
}

int run(const Arguments& arguments) {
  const Config config = config_from(arguments);
  const TerminalOptions terminal = terminal_options_from(arguments);
  SimulationOptions options{.caches = caches_from(arguments),
                            .threads = threads_from(arguments),
                            .sample = arguments.has("sample")};

  const std::vector<std::filesystem::path> folders = source_folders(arguments);
  std::optional<AdviceOptions> advice;
  if (const std::optional<AdviceScope> scope = advice_scope_from(arguments)) {
    advice = {*scope, folders};
  }
  if (runs_whole_program(arguments)) {
    // A bad path is refused before the program runs.
    static_cast<void>(ResultFiles(arguments, output_options(), named_inputs(arguments)));
  }
  const auto opening = ProgressBar::Clock::now();
  const Subject subject = subject_from(arguments, config);
  if (!subject.scenario) {
    log_note("the program finished no launch, so there is nothing to simulate");
    return subject.exit_status;
  }
  const Scenario& scenario = *subject.scenario;
  const Trace& trace = scenario.trace;
  log_detail(fmt::format("read the trace in {:.2f} s", seconds_since(opening)));
  options.kernels = what_if::kernels_of(scenario);
  const RunDescription description = describe_run(scenario.name, trace, config, options);
  options.blocks = arguments.has("timeline");
  options.timeline = arguments.has("html") || options.blocks;
  Outputs outputs(arguments, {trace, *options.kernels, folders, explain_command(arguments)},
                  description, terminal);

  simulate_into(outputs, trace, config, options, advice);
  return subject.exit_status;
}

}  // namespace

Subcommand run_subcommand() {
  const Options own = {
      kernel_option(),
      sample_option(),
      {"advice", "on|off|all", "what to change; on unless a script's file, as --json, is written"},
      {"each", "", "a screen for every launch, however many there are"},
      {"top", "N", "rows in each ranked list (default 6)"},
      as_output({"json", "FILE|-", "write every result as JSON"}),
      as_output(
          {"html", "FILE|-", "write an offline report with charts, source and lane pictures"}),
      {"sources", "FOLDER", "where advice and --html look for the kernels' source files", true},
      as_output({"timeline", "FILE|-", "write kernels, copies and blocks in time, for Perfetto"}),
      as_output({"csv", "FILE|-", "write a row for each kernel"}),
      as_output({"instruction-csv", "FILE|-", "write a row for each instruction"}),
      as_output({"step-csv", "FILE|-", "write a row for each kernel and copy, with when it ran"}),
  };
  return {
      .name = "run",
      .summary = "simulate a CUDA program or a trace, and say where the time went",
      .usage = "TRACE|SOURCE... [OPTIONS] [-- ARGUMENTS]",
      .description = kDescription,
      .options =
          config_options() + own + simulation_options() + import_options() + launch_options(),
      .operands = {1, 1},
      .run = run,
      .is_program = is_program,
  };
}

}  // namespace gpusim::cli
