#include "cli/program_options.hpp"

#include <fmt/core.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/program_progress.hpp"
#include "cli/standard_output.hpp"
#include "config/files.hpp"
#include "gpusim/error.hpp"
#include "toolchain/build.hpp"

namespace gpusim::cli {
namespace {

void choose_launches(const Arguments& arguments, ProgramRequest& request) {
  request.launches = arguments.values("launches");
  for (const std::string& choice : arguments.values("kernel")) {
    // As on a trace, --kernel also takes launch numbers.
    const std::string numbers = choice.substr(choice.starts_with('#') ? 1 : 0);
    if (numbers.find_first_not_of("0123456789,- ") == std::string::npos) {
      request.launches.push_back(numbers);
    } else {
      request.kernels.push_back(choice);
    }
  }
  request.profiler_range = arguments.has("profiler-range");
  request.nth_of_each = arguments.number("nth-of-each", 1, UINT32_MAX).value_or(0);
}

ProgramRequest program_request_from(const Arguments& arguments, const Config& config) {
  const std::string& first = arguments.operands.front();
  arguments.refuse(single_launch_options(), "is for one kernel, launched with --grid and --block");
  arguments.refuse(import_options(),
                   "is for a list of addresses, which " + quote(first) + " is not");
  ProgramRequest request{.arguments = arguments.program_arguments,
                         .compile = compile_options_from(arguments),
                         .code = code_from(arguments),
                         .config = config,
                         .caches = caches_from(arguments),
                         .instruction_limit = instruction_limit_from(arguments),
                         .threads = threads_from(arguments),
                         .sample = arguments.has("sample")};
  if (!toolchain::is_executable(first)) {
    request.sources = {arguments.operands.begin(), arguments.operands.end()};
  } else if (arguments.operands.size() > 1) {
    throw InputError(fmt::format("unexpected argument {}; the program's own arguments go after --",
                                 quote(arguments.operands[1])));
  } else {
    for (const char* option : {"define", "include", "compiler", "library", "library-folder"}) {
      arguments.refuse({{option}}, "is for a source, but " + quote(first) + " is already built");
    }
    request.executable = first;
  }
  choose_launches(arguments, request);
  return request;
}

std::string count_of_launches(std::uint64_t count) {
  return with_thousands(count) + (count == 1 ? " launch" : " launches");
}

void log_outcome(const ProgramRun& run) {
  log_detail(fmt::format("built in {:.2f} s", run.build_seconds));
  log_detail(fmt::format(
      "executed {} of {} in {}, in {:.2f} s", count_of(run.warp_instructions, "warp instruction"),
      run.code == Code::Sass ? "SASS" : "PTX", count_of_launches(run.launches), run.run_seconds));
  if (!run.failure.empty()) {
    log_error(run.failure);
  }
}

}  // namespace

bool is_program(const std::string& operand) {
  return toolchain::is_program_source(operand) || toolchain::is_executable(operand);
}

bool runs_whole_program(const Arguments& arguments) {
  return is_program(arguments.operands.front()) && !arguments.has("grid") &&
         !arguments.has("block") && !arguments.has("arg");
}

Options program_options() {
  return under_heading(
      "For a whole program",
      {
          {"launches", "LIST", "trace only these, from 1, as in 3-5,9,100-", true},
          {"nth-of-each", "N", "trace only the Nth launch of each kernel"},
          {"profiler-range", "", "trace only between cudaProfilerStart and cudaProfilerStop"},
          {"library,l", "NAME", "link a library; CUDA's own need no flag", true},
          {"library-folder,L", "FOLDER", "look for libraries there", true},
      });
}

std::vector<std::filesystem::path> named_inputs(const Arguments& arguments) {
  std::vector<std::filesystem::path> inputs = config_files(arguments.value("config").value_or(""));
  inputs.insert(inputs.end(), arguments.operands.begin(), arguments.operands.end());
  for (const std::string& word : arguments.program_arguments) {
    if (word != "-") {
      inputs.emplace_back(word);
    }
  }
  return inputs;
}

ProgramRun run_whole_program(const Arguments& arguments, const Config& config,
                             bool output_to_standard_error) {
  ProgramRequest request = program_request_from(arguments, config);
  ProgramProgressBar bar(error_terminal(), error_style());
  const auto without_bar = [&bar](void (*log)(std::string_view)) {
    return [&bar, log](std::string_view line) {
      bar.clear();
      log(line);
    };
  };
  request.output_to_standard_error = output_to_standard_error;
  request.log = {without_bar(log_detail), without_bar(log_note), without_bar(log_warning)};
  request.on_progress = [&bar](const ProgramProgress& progress) { bar.update(progress); };
  ProgramRun run = trace_program(request);
  bar.clear();
  log_outcome(run);
  if (run.traced_launches == 0 && run.launches != 0 && run.failure.empty()) {
    throw InputError(fmt::format("the options choose none of the program's {}",
                                 count_of_launches(run.launches)));
  }
  return run;
}

int exit_status_of(const ProgramRun& run) {
  if (run.interrupted) {
    return kStatusAfterSignal + run.signal;
  }
  return run.stopped ? kExitBadInput : run.exit_status;
}

}  // namespace gpusim::cli
