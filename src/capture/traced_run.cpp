#include "capture/traced_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>

#include "gpusim/error.hpp"
#include "support/read_text.hpp"
#include "support/text.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTracerFile = "libgpusim_tracer.so";

fs::path find_tracer() {
  if (const char* chosen = std::getenv("GPUSIM_TRACER")) {
    if (!fs::is_regular_file(chosen)) {
      throw InputError(fmt::format("GPUSIM_TRACER names {}, which is no file", quote(chosen)));
    }
    return fs::absolute(chosen);
  }
  const fs::path own_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {own_folder, own_folder / "../lib/gpusim"}) {
    if (fs::exists(folder / kTracerFile)) {
      return folder / kTracerFile;
    }
  }
  throw std::runtime_error(fmt::format(
      "this gpusim was built without the tracer, which needs the CUDA toolkit and its Compute "
      "Sanitizer API. Install the toolkit and build again, or build src/capture/tracer alone and "
      "set GPUSIM_TRACER to its {}",
      kTracerFile));
}

/// Empty if nvidia-smi does not answer, or if the machine has GPUs of several kinds.
Provenance describe_gpu(const Spool& spool) {
  const std::optional<fs::path> tool = find_cuda_tool("nvidia-smi");
  const fs::path log = spool.folder() / "gpu.txt";
  if (!tool ||
      run_command({.words = {*tool, "--query-gpu=name,driver_version", "--format=csv,noheader"},
                   .log = log})
              .code != 0) {
    return {};
  }
  const std::string answer = read_text(log);
  const std::vector<std::string_view> lines = split(trim(answer), '\n');
  const std::vector<std::string_view> fields = split(lines.front(), ',');
  if (fields.size() != 2 || std::set(lines.begin(), lines.end()).size() != 1) {
    return {};
  }
  return {.gpu = std::string(fields[0]), .driver = std::string(fields[1])};
}

}  // namespace

TracedRun run_traced(const std::vector<std::string>& command, const TracerRequest& request,
                     const Spool& spool, ProgramOutput output) {
  spool.put_request(request);
  Command traced{
      .words = command,
      .environment = {{"CUDA_INJECTION64_PATH", find_tracer()}, {kSpoolVariable, spool.folder()}}};
  if (output == ProgramOutput::Hidden) {
    traced.log = spool.folder() / "program.log";
  }
  const ExitStatus status = run_in_foreground(traced);
  add_to_journal(spool.folder(), describe_gpu(spool));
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
    return "the tracer was never loaded. Check that the program uses CUDA, and that whatever "
           "starts it passes on CUDA_INJECTION64_PATH and GPUSIM_SPOOL";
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
