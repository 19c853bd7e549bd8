#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/launch_options.hpp"
#include "cli/log.hpp"
#include "cli/subcommands.hpp"
#include "gpusim/error.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kDescription = R"(
Rewrites a trace of any format that gpusim reads. The output's name chooses the format, unless
--to does:

  NAME.gtrace            native: the smallest, and the quickest to open
  NAME.txt, or -         text, to read or edit; it holds all that a native trace does
  FOLDER/                accel-sim: kernelslist.g and a file for each kernel, in a new folder

Examples:
  gpusim convert traces/kernelslist.g -o app.gtrace
  gpusim convert app.gtrace -o - | less
  my_tool | gpusim convert - --bytes 8 -o accesses.gtrace
)";

TraceFormat format_for(const std::filesystem::path& output, const Arguments& arguments) {
  const auto chosen = arguments.choice("to", {"native", "text", "accel-sim"});
  const std::string extension = to_lower(output.extension().string());
  if (chosen ? chosen == "native" : extension == ".gtrace") {
    return TraceFormat::Native;
  }
  if (chosen ? chosen == "text" : extension == ".txt" || output == "-") {
    return TraceFormat::Text;
  }
  std::error_code ignored;
  if (chosen || !output.has_filename() || output.filename() == "kernelslist.g" ||
      std::filesystem::is_directory(output, ignored)) {
    return TraceFormat::AccelSim;
  }
  throw InputError(
      fmt::format("{} does not tell the format: end it in .gtrace, .txt or /, or give --to "
                  "native|text|accel-sim",
                  quote(output.string())));
}

int run(const Arguments& arguments) {
  const std::filesystem::path output = arguments.required("output");
  const TraceFormat format = format_for(output, arguments);
  refuse_kernel_source(arguments.operands[0]);
  const Trace trace = Trace::open(arguments.operands[0], import_options_from(arguments));
  std::vector<Note> notes;
  std::set<std::string> seen;
  const auto add_once = [&](const std::vector<Note>& more) {
    std::ranges::copy_if(more, std::back_inserter(notes),
                         [&seen](const Note& note) { return seen.insert(note.text).second; });
  };
  add_once(trace.notes());
  for (std::size_t place = 0; place < trace.kernel_count(); ++place) {
    add_once(trace.kernel(place).notes);
  }
  add_once(trace.save(output, format));
  log_trace_notes(notes);
  return kExitDone;
}

}  // namespace

Subcommand convert_subcommand() {
  return {
      .name = "convert",
      .summary = "rewrite a trace in another format",
      .usage = "TRACE -o OUTPUT [OPTIONS]",
      .description = kDescription,
      .options = Options{as_output({"output,o", "PATH", "where to write it; - is standard output"}),
                         {"to", "FORMAT", "native, text or accel-sim"}} +
                 import_options(),
      .operands = {1, 1},
      .run = run,
  };
}

}  // namespace gpusim::cli
