#include "gpusim/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/import/formats.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

/// A native trace needs random access, which pipes and xz do not give.
File spool_bytes(LineReader& input) {
  File file = File::temporary();
  for (auto bytes = input.next_bytes(); !bytes.empty(); bytes = input.next_bytes()) {
    file.write_at(file.size(), bytes_of(bytes));
  }
  file.set_name(input.name());
  return file;
}

bool is_native(const File& file) {
  std::array<std::uint8_t, kNativeMagic.size()> start{};
  return file.seekable() && file.read_at(0, start) == start.size() &&
         std::ranges::equal(start, bytes_of(kNativeMagic));
}

enum class LineFormat : std::uint8_t { Text, AccelSimKernel, AccelSimList, Table, List, Nvbit };

LineFormat recognise(std::string_view start) {
  if (declares_text_version(start)) {
    return LineFormat::Text;
  }
  if (is_accel_sim_kernel(start)) {
    return LineFormat::AccelSimKernel;
  }
  if (is_accel_sim_list(start)) {
    return LineFormat::AccelSimList;
  }
  if (is_nvbit_log(start)) {
    return LineFormat::Nvbit;
  }
  if (is_address_table(start)) {
    return LineFormat::Table;
  }
  if (is_address_list(start)) {
    return LineFormat::List;
  }
  // A log's first record may follow any amount of the traced program's own output.
  const bool may_be_log = start.size() >= kMostRecognisedBytes && !is_text_trace(start);
  return may_be_log ? LineFormat::Nvbit : LineFormat::Text;
}

/// Spools any format that is text, and returns the format's name.
std::string import_lines(LineReader& lines, const ImportOptions& options,
                         std::vector<fs::path>& sources, TraceWriter& trace) {
  const LineFormat format = recognise(lines.peek());
  const bool is_bare = format == LineFormat::Table || format == LineFormat::List;
  if (!is_bare && (options.bytes || options.lanes || options.warps)) {
    trace.add_note({Note::Level::Warning,
                    "--bytes, --lanes and --warps were not used: they are for bare lists of "
                    "addresses, and this trace says those things itself."});
  }
  switch (format) {
    case LineFormat::AccelSimKernel:
      read_accel_sim_kernel(lines, trace);
      return "Accel-Sim";
    case LineFormat::AccelSimList:
      std::ranges::copy(read_accel_sim_list(lines, sources.front().parent_path(), trace),
                        std::back_inserter(sources));
      return "Accel-Sim";
    case LineFormat::Table:
      read_address_table(lines, options, trace);
      return "CSV";
    case LineFormat::List:
      read_address_list(lines, options, trace);
      return "address list";
    case LineFormat::Nvbit:
      read_nvbit_log(lines, trace);
      return "NVBit mem_trace";
    case LineFormat::Text:
      break;
  }
  read_text_trace(lines, trace);
  return "text";
}

Trace open_any(const fs::path& path, const ImportOptions& options) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    TraceWriter trace;
    std::vector<fs::path> sources = read_accel_sim_folder(path, trace);
    return Trace(trace.finish("Accel-Sim"), std::move(sources));
  }
  File file = File::open(path);
  std::vector<fs::path> sources{path};
  if (is_native(file)) {
    return Trace(std::make_shared<const TraceFile>(std::move(file), "native"), sources);
  }
  refuse_tracez(path);
  LineReader lines(std::move(file));
  if (lines.peek().starts_with(kNativeMagic.substr(0, 2))) {
    return Trace(std::make_shared<const TraceFile>(spool_bytes(lines), "native"), sources);
  }
  TraceWriter trace;
  const std::string format = import_lines(lines, options, sources, trace);
  return Trace(trace.finish(format), std::move(sources));
}

}  // namespace

std::vector<std::string_view> first_lines(std::string_view start) {
  if (start.size() >= kMostRecognisedBytes) {
    start = start.substr(0, start.rfind('\n', kMostRecognisedBytes));
  }
  std::vector<std::string_view> lines = split(start, '\n');
  std::erase_if(lines, is_blank_or_comment);
  return lines;
}

Trace Trace::open(const fs::path& path, const ImportOptions& options) {
  Trace trace = open_any(path, options);
  // Copies alone make a program, but another tool's trace without kernels is a failed recording.
  const bool is_ours = trace.format() == "native" || trace.format() == "text";
  const bool copies = is_ours && std::ranges::any_of(trace.file().events(), is_transfer);
  if (trace.kernels().empty() && !copies) {
    throw InputError(fmt::format("{}: the trace has no kernel",
                                 path == "-" ? "standard input" : printable(path.string())));
  }
  return trace;
}

Trace::Trace(std::shared_ptr<const TraceFile> file, std::vector<fs::path> sources)
    : file_(std::move(file)), sources_(std::move(sources)) {}

const std::string& Trace::format() const {
  return file_->format();
}

const std::vector<KernelInfo>& Trace::kernels() const {
  return file_->kernels();
}

const std::vector<Note>& Trace::notes() const {
  return file_->notes();
}

}  // namespace gpusim
