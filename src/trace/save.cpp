#include <fmt/core.h>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "gpusim/trace.hpp"
#include "trace/formats.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

void copy_kernel(const KernelReader& kernel, TraceWriter& copy) {
  KernelWriter writer(copy, kernel.info(), AppendOrder::WarpByWarp);
  writer.copy_tables(kernel);
  for_each_execution(kernel, [&](const Execution& execution) {
    writer.append(execution.warp, execution.instruction, execution.mask, execution.address_sets);
  });
  writer.finish();
}

std::shared_ptr<const TraceFile> copy_trace(const TraceFile& trace, TraceWriter&& copy) {
  copy.set_provenance(trace.provenance());
  for (const Note& note : trace.notes()) {
    copy.add_note(note);
  }
  for (const Event& event : trace.events()) {
    if (event.kind == Event::Kind::Launch) {
      copy_kernel(trace.open_kernel(event.kernel), copy);
    } else {
      copy.add_event(event);
    }
  }
  return copy.finish();
}

void write_native(const TraceFile& trace, OutputFile& output) {
  if (!output.is_direct()) {
    copy_trace(trace, TraceWriter(output.path()));
    return;
  }
  // The writer seeks, which a pipe cannot.
  const auto copy = copy_trace(trace, TraceWriter());
  std::string buffer(std::size_t{1} << 20, '\0');
  const std::span room(reinterpret_cast<std::uint8_t*>(buffer.data()), buffer.size());
  for (std::uint64_t offset = 0; offset < copy->bytes().size(); offset += buffer.size()) {
    output.stream() << std::string_view(buffer).substr(0, copy->bytes().read_at(offset, room));
  }
}

std::vector<Note> write_accel_sim_folder(const TraceFile& trace, fs::path target) {
  if (target.filename() == "kernelslist.g" || !target.has_filename()) {
    target = target.has_parent_path() ? target.parent_path() : ".";
  }
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot write '{}': {}", printable(target.string()), reason));
  };
  std::error_code error;
  const bool is_empty_folder = fs::is_directory(target, error) && fs::is_empty(target, error);
  if (target == "-" || (fs::exists(target, error) && !is_empty_folder)) {
    refuse("an Accel-Sim trace needs a folder that is new or empty");
  }
  const fs::path whole = resolved(target);
  const TemporaryPath unfinished = TemporaryPath::beside(whole);
  if (!fs::create_directory(unfinished.path(), error)) {
    refuse(error.message());
  }
  std::vector<Note> notes = write_accel_sim(trace, unfinished.path());
  fs::rename(unfinished.path(), whole);
  return notes;
}

}  // namespace

std::vector<Note> Trace::save(const fs::path& path, TraceFormat format) const {
  if (format == TraceFormat::AccelSim) {
    return write_accel_sim_folder(*file_, path);
  }
  OutputFile output(path, sources_);
  if (format == TraceFormat::Text) {
    write_text_trace(*file_, output.stream());
  } else {
    write_native(*file_, output);
  }
  output.commit();
  return {};
}

}  // namespace gpusim
