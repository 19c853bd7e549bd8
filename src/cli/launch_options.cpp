#include "cli/launch_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/log.hpp"
#include "cli/nvcc_flags.hpp"
#include "cli/program_options.hpp"
#include "cli/standard_output.hpp"
#include "config/files.hpp"
#include "explain/question.hpp"
#include "gpusim/error.hpp"
#include "rules/occupancy.hpp"

namespace gpusim::cli {
namespace {

constexpr std::uint32_t kMostSharedBytes = 1 << 20;

Dim3 shape_from(const Arguments& arguments, const std::string& option) {
  return explain::parse_shape(arguments.required(option), "--" + option, 1);
}

/// On a trace, a name chooses the kernel that has exactly that name, if there is one. The program's
/// launches were traced by patterns, which choose more.
std::vector<std::string> plain_names(const std::vector<std::string>& choices) {
  const auto is_plain = [](const std::string& choice) {
    return !choice.empty() && !is_digit(choice[0]) &&
           std::ranges::all_of(choice, is_word_character);
  };
  return std::ranges::all_of(choices, is_plain) ? choices : std::vector<std::string>();
}

Subject subject_of_program(const Arguments& arguments, const Config& config) {
  const ProgramRun run = run_whole_program(arguments, config, true);
  const int status = exit_status_of(run);
  Subject subject{.exit_status = status == 0 && run.kernel_faulted ? kExitBadInput : status};
  if (run.exit_status != 0 && run.failure.empty()) {
    log_warning(fmt::format("the program ended with status {}", run.exit_status));
  }
  if (run.trace) {
    subject.scenario = {*run.trace,
                        config,
                        plain_names(run.traced_launches == 0 ? std::vector<std::string>()
                                                             : arguments.values("kernel")),
                        caches_from(arguments),
                        arguments.operands.front(),
                        arguments.has("sample")};
  }
  return subject;
}

}  // namespace

std::uint64_t instruction_limit_from(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("max-instructions");
  const std::uint64_t limit = text ? parse_unsigned(*text).value_or(0) : kDefaultInstructionLimit;
  if (limit == 0) {
    throw InputError(fmt::format("--max-instructions is a whole number from 1 up, not {}",
                                 quote(text.value_or(""))));
  }
  return limit;
}

Code code_from(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("code");
  if (!text) {
    return Code::Best;
  }
  if (!contains_word("sass ptx", to_lower(*text))) {
    throw InputError(fmt::format("--code is sass or ptx, not {}", quote(*text)));
  }
  return to_lower(*text) == "sass" ? Code::Sass : Code::Ptx;
}

CompileOptions compile_options_from(const Arguments& arguments) {
  CompileOptions options{arguments.value("compiler"), arguments.value("arch"),
                         arguments.values("flag")};
  if (const auto named = take_architecture(options.flags); !options.architecture) {
    options.architecture = named;
  }
  for (const std::string& definition : arguments.values("define")) {
    options.flags.push_back("-D" + definition);
  }
  for (const std::string& folder : arguments.values("include")) {
    options.flags.push_back("-I" + folder);
  }
  for (const std::string& folder : arguments.values("library-folder")) {
    options.flags.push_back("-L" + folder);
  }
  for (const std::string& library : arguments.values("library")) {
    options.flags.push_back("-l" + library);
  }
  return options;
}

Options single_launch_options() {
  const Options options = {
      {"grid", "X[,Y,Z]", "the blocks to launch"},
      {"block", "X[,Y,Z]", "the threads of each"},
      {"cluster", "X[,Y,Z]", "the blocks of a cluster (default: the kernel's own)"},
      {"arg", "VALUE", "the next argument: 1024, or 'float[4096]=iota'", true},
      {"symbol", "NAME=VALUE", "set a __constant__ or __device__ variable", true},
      {"shared", "SIZE", "dynamic shared memory for each block (default 0)"},
      {"registers", "N", "for each thread (default: from ptxas, or an estimate)"},
      as_output({"dump", "[TYPE:]ARG=FILE", "write a buffer out afterwards: 2=out.txt", true}),
      {"seed", "N", "for random buffers (default 1)"},
      as_output({"save-ptx", "FILE", "keep the compiler's PTX"}),
  };
  return under_heading("For launching one kernel of a .cu, .ptx or .cubin file", options);
}

Options launch_options() {
  const Options options = {
      {"define,D", "NAME[=VALUE]", "define a macro", true},
      {"include,I", "FOLDER", "look for headers there", true},
      {"compiler", "NAME|PATH", "nvcc or clang (default: the first that is found)"},
      {"arch", "sm_NN", "compile for this (default: sm_90, or sm_90a if needed)"},
      {"flag", "FLAG", "pass this to the compiler: --flag=-std=c++17", true},
      {"code", "sass|ptx", "what to execute (default: sass, if it can be had)"},
      {"max-instructions", "N",
       "stop a warp, or with --grid a block, after this many (default 50000000)"},
  };
  return under_heading("For compiling and executing", options) + program_options() +
         single_launch_options();
}

TraceRequest launch_request_from(const Arguments& arguments) {
  if (!arguments.has("grid") || !arguments.has("block")) {
    throw InputError(
        fmt::format("to launch {}, give --grid, --block and an --arg for each parameter",
                    quote(arguments.operands.front())));
  }
  arguments.refuse(program_options(), "is for a whole program, which is run without --grid");
  if (arguments.operands.size() > 1 || !arguments.program_arguments.empty()) {
    throw InputError(
        fmt::format("unexpected argument {}; with --grid, one kernel of one file is launched",
                    quote(arguments.operands.size() > 1 ? arguments.operands[1]
                                                        : arguments.program_arguments[0])));
  }
  if (arguments.values("kernel").size() > 1) {
    throw InputError("only one --kernel can be launched");
  }
  return {
      .source = arguments.operands.front(),
      .compile = compile_options_from(arguments),
      .kernel = arguments.value("kernel"),
      .grid = shape_from(arguments, "grid"),
      .block = shape_from(arguments, "block"),
      .dynamic_shared_bytes =
          static_cast<std::uint32_t>(arguments.size("shared", 0, kMostSharedBytes).value_or(0)),
      .registers = arguments.number("registers", 1, 255),
      .arguments = arguments.values("arg"),
      .symbols = arguments.values("symbol"),
      .dumps = arguments.values("dump"),
      .saved_ptx = arguments.value("save-ptx"),
      .other_inputs = config_files(arguments.value("config").value_or("")),
      .seed = arguments.number("seed", 0, UINT32_MAX).value_or(1),
      .instruction_limit = instruction_limit_from(arguments),
      .code = code_from(arguments),
      .threads = threads_from(arguments),
      .cluster =
          arguments.has("cluster") ? std::optional(shape_from(arguments, "cluster")) : std::nullopt,
  };
}

Trace trace_launch(TraceRequest request, std::ostream& console) {
  ProgressBar bar = progress_bar();
  request.console = &console;
  request.on_progress = [&bar](std::uint64_t done, std::uint64_t total) {
    bar.update(done, total);
  };
  const TraceResult result = trace_kernel(request);
  bar.clear();
  log_detail(fmt::format("compiled in {:.2f} s", result.compile_seconds));
  log_detail(
      fmt::format("executed {} of {} in {:.2f} s: {:.2f} million a second",
                  count_of(result.warp_instructions, "warp instruction"),
                  result.code == Code::Sass ? "SASS" : "PTX", result.execute_seconds,
                  static_cast<double>(result.warp_instructions) / result.execute_seconds / 1e6));
  return result.trace;
}

void refuse_kernel_source(const std::filesystem::path& path) {
  if (is_kernel_source(path)) {
    throw InputError(quote(path.string()) +
                     " is a kernel's source; first make a trace of it with 'gpusim trace'");
  }
}

Options scenario_options() {
  Options options = import_options() + launch_options();
  // Writing files about one launch is `gpusim trace`'s job.
  std::erase_if(options, [](const Option& option) { return option.is_output; });
  return options;
}

Subject subject_from(const Arguments& arguments, const Config& config, const Trace* opened) {
  const std::string& path = arguments.operands.front();
  if (runs_whole_program(arguments)) {
    return subject_of_program(arguments, config);
  }
  if (is_kernel_source(path)) {
    // --kernel has chosen what to launch, and so chooses nothing from the trace.
    return {Scenario{trace_launch(launch_request_from(arguments), std::cerr),
                     config,
                     {},
                     caches_from(arguments),
                     path,
                     arguments.has("sample")}};
  }
  arguments.refuse(launch_options(),
                   "is for a .cu, .ptx or .cubin file, which " + quote(path) + " is not");
  ImportOptions options = import_options_from(arguments);
  // A few lines of text can take minutes to expand. A kernel that --kernel leaves out need not fit.
  if (!arguments.has("kernel")) {
    options.check_launch = [gpu = config.gpu()](const KernelInfo& launch) {
      find_occupancy(launch, gpu);
    };
  }
  return {Scenario{opened != nullptr ? *opened : Trace::open(path, options), config,
                   arguments.values("kernel"), caches_from(arguments), path,
                   arguments.has("sample")}};
}

const Scenario& Subject::required() const {
  if (!scenario) {
    throw InputError("the program finished no launch, so there is nothing to simulate");
  }
  return *scenario;
}

}  // namespace gpusim::cli
