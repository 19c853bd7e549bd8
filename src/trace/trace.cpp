#include "gpusim/trace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/formats.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

/// A native trace needs random access, which pipes and compressed files do not give.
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

/// A log's first record may follow any amount of the traced program's own output.
bool may_be_nvbit_log(std::string_view start) {
  return start.size() >= kMostRecognisedBytes && !is_text_trace(start);
}

bool is_binary(std::string_view start) {
  return start.substr(0, start.find('\n')).find('\0') != std::string_view::npos;
}

void refuse_binary(TextInput& input, TraceWriter&) {
  input.lines.fail(
      "this is neither text nor a native trace; unpack an archive such as zip or tar first, and "
      "record a program with 'gpusim capture'");
}

struct LineFormat {
  const char* name;
  bool (*recognises)(std::string_view start);
  void (*read)(TextInput& input, TraceWriter& trace);
  bool uses_options = false;
};

/// A file is read as the first of these that recognises it.
constexpr auto kLineFormats = std::to_array<LineFormat>({
    {"text", declares_text_version, read_text_trace},
    {"Accel-Sim", is_accel_sim_kernel, read_accel_sim_kernel},
    {"Accel-Sim", is_accel_sim_list, read_accel_sim_list},
    {"NVBit mem_trace", is_nvbit_log, read_nvbit_log},
    {"binary", is_binary, refuse_binary},
    {"address list", is_known_table, read_known_table, true},
    {"CSV", is_address_table, read_address_table, true},
    {"address list", is_address_list, read_address_list, true},
    {"NVBit mem_trace", may_be_nvbit_log, read_nvbit_log},
    {"CSV", is_other_table, refuse_other_table, true},
    {"text", [](std::string_view) { return true; }, read_text_trace},
});

/// --columns decides, unless the file is plainly no table: a sweep gives it for all of its traces.
const LineFormat& format_of(const TextInput& input) {
  static constexpr LineFormat kGivenColumns{"CSV", nullptr, read_table_with_columns, true};
  const std::string_view start = input.lines.peek();
  const LineFormat& found = *std::ranges::find_if(
      kLineFormats, [&](const LineFormat& each) { return each.recognises(start); });
  if (!input.options.columns) {
    return found;
  }
  const bool is_last_resort =
      found.recognises == may_be_nvbit_log || &found == &kLineFormats.back();
  const bool may_be_table = found.uses_options || (is_last_resort && !is_text_trace(start));
  return starts_with_columns(start, *input.options.columns) || may_be_table ? kGivenColumns : found;
}

Trace import_lines(TextInput& input) {
  const LineFormat& format = format_of(input);
  const ImportOptions& options = input.options;
  TraceWriter trace;
  trace.set_launch_check(options.check_launch);
  if (!format.uses_options &&
      (options.bytes || options.lanes || options.warps || options.columns)) {
    trace.add_note({Note::Level::Warning,
                    "--columns, --bytes, --lanes and --warps were not used: they are for bare "
                    "lists of addresses, and this trace says those things itself."});
  }
  format.read(input, trace);
  return Trace(trace.finish(format.name), std::move(input.sources));
}

Trace open_any(const fs::path& path, const ImportOptions& options) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    TraceWriter trace;
    trace.set_launch_check(options.check_launch);
    std::vector<fs::path> sources = read_accel_sim_folder(path, options.threads, trace);
    return Trace(trace.finish("Accel-Sim"), std::move(sources));
  }
  File file = File::open(path);
  if (is_native(file)) {
    return Trace(std::make_shared<const TraceFile>(std::move(file), "native"), {path});
  }
  TextInput input{LineReader(std::move(file)), options, {path}};
  if (input.lines.peek().starts_with(kNativeMagic.substr(0, 2))) {
    return Trace(std::make_shared<const TraceFile>(spool_bytes(input.lines), "native"), {path});
  }
  return import_lines(input);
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
  if (trace.kernel_count() == 0 && !copies) {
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

std::size_t Trace::kernel_count() const {
  return file_->kernel_count();
}

KernelInfo Trace::kernel(std::size_t place) const {
  return file_->kernel(place);
}

const std::vector<KernelInfo>& Trace::kernels() const {
  return file_->kernels();
}

const std::vector<Note>& Trace::notes() const {
  return file_->notes();
}

}  // namespace gpusim
