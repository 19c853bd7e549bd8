#include "capture/traced_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "capture/tracer_files.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

/// Empty if nvidia-smi does not answer, or if the machine has GPUs of several kinds.
Provenance describe_gpu() {
  const std::optional<fs::path> tool = find_cuda_tool("nvidia-smi");
  const ToolOutput answer =
      tool ? run_tool({*tool, "--query-gpu=name,driver_version", "--format=csv,noheader"})
           : ToolOutput();
  const std::vector<std::string_view> lines = split(trim(answer.text), '\n');
  const std::vector<std::string_view> fields = split(lines.front(), ',');
  if (!answer.succeeded || fields.size() != 2 || std::set(lines.begin(), lines.end()).size() != 1) {
    return {};
  }
  return {.gpu = std::string(fields[0]), .driver = std::string(fields[1])};
}

std::string explain_no_tracer() {
  std::string message =
      "the tracer was never loaded. Check that the program uses CUDA, and that whatever starts it "
      "passes on CUDA_INJECTION64_PATH, GPUSIM_SPOOL and LD_LIBRARY_PATH";
  if (!find_sanitizer_folder()) {
    message += fmt::format(
        ". The tracer also needs the toolkit's {}; set GPUSIM_SANITIZER_DIR to its folder",
        kSanitizerFile);
  }
  return message;
}

}  // namespace

TracedRun run_traced(const CaptureOptions& options, const TracerRequest& request,
                     const Spool& spool, ProgramOutput output) {
  spool.put_request(request);
  Command traced{.words = options.command,
                 .environment = injecting_environment(options.tracer_folders)};
  traced.environment[kSpoolVariable] = spool.folder();
  if (output == ProgramOutput::Hidden) {
    traced.log = spool.folder() / "program.log";
  }
  const ExitStatus status = run_in_foreground(traced);
  add_to_journal(spool.folder(), describe_gpu());
  return {status, read_journal(spool.folder())};
}

std::string explain_no_launches(const Journal& journal) {
  if (!journal.errors.empty()) {
    return "the tracer failed: " + printable(journal.errors.front());
  }
  if (journal.launches.empty() && journal.provenance.gpu.empty() && !fs::exists("/dev/nvidiactl")) {
    return "no NVIDIA GPU was found. Capture on a machine that has one (in a container, pass "
           "--gpus all); the trace can then be simulated anywhere";
  }
  if (journal.processes == 0) {
    return explain_no_tracer();
  }
  if (journal.launches.empty()) {
    return "the program launched no kernel";
  }
  const auto chosen = std::ranges::find(journal.launches, true, &Launch::chosen);
  if (chosen == journal.launches.end()) {
    return fmt::format("the options chose none of the program's launches ({}); --list shows them",
                       with_thousands(journal.launches.size()));
  }
  return fmt::format("launch {} was not recorded: {}", chosen->info.number,
                     printable(chosen->why_not_recorded()));
}

LaunchFilter last_of_each(LaunchFilter filter, const Journal& journal) {
  // Each process counts its own launches.
  std::map<std::pair<std::string, std::uint64_t>, std::uint64_t> counts;
  for (const Launch& launch : journal.launches) {
    if (launch.chosen) {
      filter.nth_by_name[launch.info.name] = ++counts[{launch.info.name, launch.process}];
    }
  }
  return filter;
}

std::string short_gpu_name(const std::string& gpu) {
  std::string series;  // Alone, "4090" names no card.
  for (const std::string_view word : split_words(gpu)) {
    if (std::ranges::any_of(word, is_digit)) {
      return series + to_lower(word.substr(0, word.find_first_of("-/")));
    }
    series = word == "RTX" || word == "GTX" ? to_lower(word) : "";
  }
  return "gpu";
}

}  // namespace gpusim::capture
