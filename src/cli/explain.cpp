#include <fmt/core.h>

#include <iostream>

#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/result_files.hpp"
#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "explain/question.hpp"
#include "gpusim/error.hpp"
#include "gpusim/explain.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Draws one warp's access to memory, says why it costs what it does, and tries paddings, swizzles
and layouts. SPACE is shared, global, constant or local. CODE is a CUDA kernel, or some lines.
By default the block is one full warp, and the array is aligned.

Given a trace, it explains the access at --pc or --line, or else the most wasteful one, and
simulates the kernel again with the whole fix.

'tile' draws how a swizzled tile lies in the banks, and gives its tensor map's box and its wgmma
descriptors. 'wgmma' draws which lane holds each value of an accumulator.

Examples:
  gpusim explain shared 'float tile[32][32]; tile[threadIdx.x][5]'
  gpusim explain global --bytes 8 --index 'threadIdx.x * n' -D n=3 --if 'threadIdx.x < 20'
  gpusim explain app.gtrace --kernel transpose --line 33 --html slide.html
  gpusim explain shared 'half a[64][64]; a[lane % 16][lane / 16 * 8]' --ldmatrix --swizzle 128
  gpusim explain tile 'half b[128][64]' --swizzle 64
  gpusim explain wgmma m64n128k16 --warp 1
)";

Options code_options() {
  const Options options = {
      {"index", "EXPR", "an element's index, in place of an access in CODE"},
      {"access", "N", "which of CODE's accesses (default: the most wasteful in SPACE)"},
      {"bytes", "N", "each lane's width: 1, 2, 4, 8 or 16 (default: the type's, or 4)"},
      {"store", "", "a store, not a load"},
      {"atomic", "", "an atomic"},
      {"ldmatrix", "", "ldmatrix or stmatrix: each lane names a 16-byte row"},
      {"if", "EXPR", "only the lanes for which this holds"},
      {"define,D", "NAME=EXPR", "a named value or type: a macro, a parameter, a loop's counter",
       true},
      {"offset", "BYTES", "the array starts this far past an aligned address"},
      {"swizzle", "BYTES", "the TMA's swizzle of a shared array or a tile: 0, 32, 64 or 128"},
      {"mn-major", "", "a tile's rows run along M or N, not along K"},
      {"block", "X[,Y,Z]", "blockDim (default 32)"},
      {"block-index", "X[,Y,Z]", "blockIdx (default 0)"},
      {"grid", "X[,Y,Z]", "gridDim (default: just large enough)"},
      {"warp", "N", "the warp of the block to draw (default 0)"},
  };
  return under_heading("For code", options);
}

Options trace_options() {
  const Options options = {
      {"kernel,k", "NAME|N", "the kernel, by name or launch number"},
      {"pc", "PC", "the instruction at this address, such as 0x270"},
      {"line", "[FILE:]N", "every access on this line of source"},
      {"no-simulation", "", "do not work out what mending the access would save"},
      {"caches", "carried|cold",
       "simulate after the trace's copies (default), or from empty caches"},
      {"threads,j", "N", "host threads for simulating"},
  };
  return under_heading("For a trace", options);
}

std::string kind_from(const Arguments& arguments) {
  arguments.refuse_together("atomic", {"store", "ldmatrix"});
  if (arguments.has("atomic") || arguments.has("ldmatrix")) {
    return arguments.has("atomic") ? "atomic" : "matrix access";
  }
  return arguments.has("store") ? "store" : "load";
}

AccessQuestion question_from(const Arguments& arguments, const std::string& space) {
  const auto shape = [&](const std::string& option, const std::string& usual, std::uint32_t least) {
    return explain::parse_shape(arguments.value(option).value_or(usual), "--" + option, least);
  };
  std::vector<std::string> code(arguments.operands.begin() + 1, arguments.operands.end());
  if (const std::optional<std::string> index = arguments.value("index")) {
    code.push_back(*index);
  }
  if (code.empty()) {
    throw InputError(
        "give an access, as in 'float tile[32][32]; tile[threadIdx.x][5]', or an --index");
  }
  return {.space = space,
          .kind = kind_from(arguments),
          .code = join(code, ";\n"),
          .definitions = arguments.values("define"),
          .condition = arguments.value("if"),
          .bytes = arguments.number("bytes", 1, 16),
          .offset = arguments.number("offset", 0, UINT32_MAX).value_or(0),
          .block = shape("block", "32", 1),
          .grid = arguments.has("grid") ? std::optional(shape("grid", "", 1)) : std::nullopt,
          .block_index = shape("block-index", "0", 0),
          .warp = arguments.number("warp", 0, UINT32_MAX).value_or(0),
          .swizzle = arguments.number("swizzle", 0, UINT32_MAX).value_or(0),
          .access = arguments.number("access", 1, UINT32_MAX)};
}

/// `subject` is "tile" or "wgmma".
LayoutExplanation layout_from(const Arguments& arguments, const std::string& subject,
                              const Config& config) {
  const bool is_tile = subject == "tile";
  Options others = code_options() + trace_options();
  std::erase_if(others, [&](const Option& option) {
    return contains_word(is_tile ? "define,D offset swizzle mn-major" : "warp", option.name);
  });
  arguments.refuse(others, "is not for '" + subject + "'");
  const std::string text =
      join({arguments.operands.begin() + 1, arguments.operands.end()}, is_tile ? ";\n" : " ");
  if (!is_tile) {
    return explain_accumulator(text, arguments.number("warp", 0, UINT32_MAX).value_or(0));
  }
  return explain_tile({.code = text,
                       .definitions = arguments.values("define"),
                       .swizzle = arguments.number("swizzle", 0, UINT32_MAX),
                       .mn_major = arguments.has("mn-major"),
                       .offset = arguments.number("offset", 0, UINT32_MAX).value_or(0)},
                      config);
}

template <typename Answer>
void write(ResultFiles& files, const Answer& answer, const Config& config) {
  files.write("json", [&] { return explanation_as_json(answer, config); });
  files.write("svg", [&] { return explanation_as_svg(answer); });
  files.write("html", [&] { return explanation_as_html(answer); });
  files.commit();
  if (!files.takes_standard_output()) {
    std::cout << explanation_as_text(answer, output_style());
  }
}

Trace open_trace(const std::vector<std::string>& operands) {
  const std::string& path = operands.front();
  std::error_code unreadable;
  if (path != "-" && !std::filesystem::exists(path, unreadable)) {
    throw InputError(quote(path) +
                     " is neither a trace nor a space; code comes after shared, global, "
                     "constant, local or tile, and a shape after wgmma");
  }
  if (operands.size() > 1) {
    throw InputError("unexpected argument " + quote(operands[1]) + " after a trace");
  }
  refuse_kernel_source(path);
  return Trace::open(path);
}

void explain_traced(const Arguments& arguments, const Config& config) {
  const Trace trace = open_trace(arguments.operands);
  arguments.refuse(code_options(), "is for code, not for a trace");
  arguments.refuse_together("pc", {"line"});
  ResultFiles files(arguments, {"json", "svg", "html"}, trace.sources());
  ProgressBar bar = progress_bar();
  const TraceExplanation explanation = explain_trace(trace, config,
                                                     {.kernels = arguments.values("kernel"),
                                                      .pc = arguments.value("pc"),
                                                      .line = arguments.value("line"),
                                                      .simulates = !arguments.has("no-simulation"),
                                                      .threads = threads_from(arguments),
                                                      .on_progress = shown_on(bar),
                                                      .caches = caches_from(arguments)});
  bar.clear();
  if (explanation.kernels_chosen > 1) {
    log_note(fmt::format("this is kernel {}; --kernel chooses among the {}",
                         explanation.kernel.number, with_thousands(explanation.kernels_chosen)));
  }
  for (const Note& note : explanation.kernel.notes) {
    if (note.level != Note::Level::Assumption) {
      log_trace_notes({note});
    }
  }
  write(files, explanation, config);
}

int run(const Arguments& arguments) {
  const Config config = config_from(arguments);
  log_remarks(config);
  const std::string space = to_lower(arguments.operands.front());
  if (space == "shared" || space == "global" || space == "constant" || space == "local") {
    arguments.refuse(trace_options(), "is for a trace, not for code");
    if (arguments.has("mn-major")) {
      throw InputError("'--mn-major' is for 'tile'");
    }
    ResultFiles files(arguments, {"json", "svg", "html"}, {});
    write(files, explain_code(question_from(arguments, space), config), config);
  } else if ((space == "tile" || space == "wgmma") && arguments.operands.size() > 1) {
    ResultFiles files(arguments, {"json", "svg", "html"}, {});
    write(files, layout_from(arguments, space, config), config);
  } else {
    explain_traced(arguments, config);
  }
  return kExitDone;
}

}  // namespace

Subcommand explain_subcommand() {
  const Options outputs = {
      as_output({"json", "FILE|-", "write the counts and the advice as JSON"}),
      as_output({"svg", "FILE|-", "write the picture, for a slide"}),
      as_output({"html", "FILE|-", "write a page that steps through the picture"}),
  };
  return {
      .name = "explain",
      .summary = "draw one warp's access: its bank conflicts or its sectors, and a remedy",
      .usage = "SPACE [CODE] | TRACE | tile CODE | wgmma SHAPE [OPTIONS]",
      .description = kDescription,
      .options = code_options() + trace_options() + outputs + config_options(),
      .operands = {1, Subcommand::kAnyNumber},
      .run = run,
  };
}

}  // namespace gpusim::cli
