#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/kernel_name.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "capture/conversion.hpp"
#include "capture/disassembly.hpp"
#include "capture/profiler.hpp"
#include "capture/traced_run.hpp"
#include "cli/capture_options.hpp"
#include "cli/log.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/error.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using namespace capture;

constexpr std::string_view kDescription = R"(
Records the kernels of an unmodified CUDA program, on this machine's GPU.

The program runs twice: with the tracer, then with its output hidden under Nsight Compute, which
counts each instruction. Its exit status is gpusim's. A launch is recorded if it passes every option
that chooses.

Examples:
  gpusim capture -o app.gtrace -- ./app input.bin
  gpusim capture --list -- python train.py
  gpusim capture -o gemm.gtrace --kernel gemm --last-of-each --profile -- python train.py
)";

/// The program and any of its arguments may name a file.
std::vector<fs::path> inputs_of(const CaptureOptions& options) {
  std::vector<fs::path> inputs(options.command.begin(), options.command.end());
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(options.earlier_spool.value_or(""), ignored)) {
    inputs.push_back(file.path());
  }
  return inputs;
}

/// The program's own failure comes before ours.
int exit_status(const ExitStatus& program, bool succeeded) {
  if (program.code != 0) {
    return program.code;
  }
  return succeeded ? kExitDone : kExitFailed;
}

int give_up(const TracedRun& run) {
  log_error("nothing was captured: " + explain_no_launches(run.journal));
  return exit_status(run.status, false);
}

/// Consecutive launches of one kernel with one shape share a row.
std::string launch_table(const std::vector<Launch>& launches) {
  Table table({{"Launch"}, {"Grid"}, {"Block"}, {"Stream"}, {"Kernel", Table::Align::Shrink}});
  for (auto first = launches.begin(); first != launches.end();) {
    const KernelInfo& info = first->info;
    const auto end = std::find_if(first, launches.end(), [&](const Launch& other) {
      return other.chosen != first->chosen || other.info.name != info.name ||
             other.info.grid != info.grid || other.info.block != info.block ||
             other.info.stream != info.stream;
    });
    const std::string last = end - first > 1 ? fmt::format("-{}", end[-1].info.number) : "";
    if (first->chosen) {
      table.add_row({std::to_string(info.number) + last, format_shape(info.grid),
                     format_shape(info.block), std::to_string(info.stream),
                     printable(short_kernel_name(info.name))});
    }
    first = end;
  }
  return table.render();
}

TracedRun run_for_list(const CaptureOptions& options, ProgramOutput output) {
  TracerRequest request = options.request;
  request.list_only = true;
  return run_traced(options.command, request, Spool::create(std::nullopt), output);
}

bool any_chosen(const Journal& journal) {
  return std::ranges::any_of(journal.launches, &Launch::chosen);
}

int list_launches(const CaptureOptions& options) {
  const TracedRun run = run_for_list(options, ProgramOutput::Shown);
  if (!any_chosen(run.journal)) {
    return give_up(run);
  }
  std::cout << launch_table(run.journal.launches);
  return run.status.code;
}

/// Returns whether every chosen launch is in the trace.
bool write_trace(const Spool& spool, Journal& journal, OutputFile& output, const fs::path& name) {
  disassemble(spool, journal);
  const auto trace = convert_spool(spool, journal, output.path());
  output.commit();
  std::uint64_t instructions = 0;
  for (const KernelInfo& kernel : trace->kernels()) {
    instructions += kernel.warp_instructions;
    for (const Note& note : kernel.notes) {
      const bool is_incomplete = note.level == Note::Level::Incomplete;
      const auto log = note.level == Note::Level::Assumption ? log_detail : log_warning;
      log(fmt::format("launch {} ({}){}: {}", kernel.number,
                      printable(base_kernel_name(kernel.name)),
                      is_incomplete ? " is INCOMPLETE" : "", printable(note.text)));
    }
  }
  for (const Note& note : trace->notes()) {
    log_warning(printable(note.text));
  }
  log_note(fmt::format("wrote {}: {} of {} launched, {}", printable(name.string()),
                       count_of(trace->kernels().size(), "kernel"),
                       with_thousands(journal.launches.size()),
                       count_of(instructions, "warp instruction")));
  return trace->notes().empty();
}

/// Returns false if counters were asked for and some are missing.
bool run_profiler(const CaptureOptions& options, const Spool& spool, const TracedRun& run) {
  log_note("running the program again, under Nsight Compute");
  const ProfileResult result = profile(spool, run.journal,
                                       {.command = options.command,
                                        .counters = options.counters,
                                        .profiler_range = options.request.filter.profiler_range,
                                        .stop_when_done = run.status.signal != 0});
  if (!result.problem.empty()) {
    log_warning(fmt::format("some kernels were not profiled, and may lack instructions: {}",
                            result.problem));
  }
  if (!result.counters_table.empty()) {
    const fs::path path =
        fs::path(options.output)
            .replace_extension(short_gpu_name(run.journal.provenance.gpu) + ".csv");
    OutputFile file(path, inputs_of(options));
    file.stream() << result.counters_table;
    file.commit();
    log_note("wrote " + printable(path.string()));
  }
  return options.counters.empty() || result.problem.empty();
}

int record_program(CaptureOptions options, OutputFile& output) {
  find_disassembler();
  const Spool spool = Spool::create(options.kept_spool);
  if (options.last_of_each) {
    log_note("running the program once to find the last launch of each kernel");
    const TracedRun survey = run_for_list(options, ProgramOutput::Hidden);
    if (!any_chosen(survey.journal)) {
      return give_up(survey);
    }
    options.request.filter = last_of_each(options.request.filter, survey.journal);
  }
  TracedRun run = run_traced(options.command, options.request, spool, ProgramOutput::Shown);
  if (run.status.signal != 0) {
    log_warning(fmt::format("the program was ended by signal {}", run.status.signal));
  }
  if (std::ranges::none_of(run.journal.launches, &Launch::is_recorded)) {
    return give_up(run);
  }
  const std::size_t kernels_sought = options.request.filter.nth_by_name.size();
  if (std::cmp_less(std::ranges::count_if(run.journal.launches, &Launch::chosen), kernels_sought)) {
    log_warning(
        "some kernels were launched fewer times than before and are missing; "
        "--nth-of-each does not depend on an earlier run");
  }
  const bool profiled = options.single_run || run_profiler(options, spool, run);
  const bool whole = write_trace(spool, run.journal, output, options.output);
  return exit_status(run.status, profiled && whole);
}

int run(const Arguments& arguments) {
  const CaptureOptions options = read_capture_options(arguments);
  if (options.list) {
    return list_launches(options);
  }
  OutputFile output(options.output, inputs_of(options));
  if (output.is_direct()) {
    throw InputError(fmt::format("a trace needs a file, not {}", quote(options.output.string())));
  }
  if (!options.earlier_spool) {
    return record_program(options, output);
  }
  const Spool spool = Spool::open(*options.earlier_spool);
  Journal journal = read_journal(spool.folder());
  if (std::ranges::none_of(journal.launches, &Launch::is_recorded)) {
    throw InputError(quote(options.earlier_spool->string()) + " holds no recorded launch");
  }
  return write_trace(spool, journal, output, options.output) ? kExitDone : kExitFailed;
}

}  // namespace

Subcommand capture_subcommand() {
  return {
      .name = "capture",
      .summary = "record an unmodified CUDA program on a GPU",
      .usage = "-o OUT.gtrace [OPTIONS] -- PROGRAM [ARGUMENTS]",
      .description = kDescription,
      .options = capture_options(),
      .most_operands = Subcommand::kAnyNumber,
      .run = run,
  };
}

}  // namespace gpusim::cli
