#include "capture/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/cores.hpp"
#include "base/file.hpp"
#include "base/kernel_name.hpp"
#include "base/parallel.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "capture/launch_conversion.hpp"
#include "capture/trace_events.hpp"
#include "gpusim/error.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {
namespace {

namespace fs = std::filesystem;

/// Converts each launch of the trace into a file of its own in `folder`, on all cores.
void convert_launches(const Spool& spool, const Journal& journal,
                      std::vector<const Launch*> launches, const fs::path& folder) {
  struct Kernel {
    std::mutex mutex;
    std::optional<KernelFiles> files;
  };
  std::map<fs::path, Kernel> kernels;
  std::map<const Launch*, std::uintmax_t> sizes;
  for (const Launch* launch : launches) {
    std::error_code reported_later;
    kernels[spool.listing_of(*launch)];
    sizes[launch] = fs::file_size(spool.events_of(*launch), reported_later);
  }
  std::ranges::stable_sort(launches, std::greater(),
                           [&](const Launch* each) { return sizes[each]; });
  parallel_for(launches.size(), available_cores(), [&](std::size_t index) {
    const Launch& launch = *launches[index];
    Kernel& kernel = kernels.at(spool.listing_of(launch));
    {
      const std::scoped_lock lock(kernel.mutex);
      if (!kernel.files) {
        kernel.files.emplace(spool, launch);
      }
    }
    TraceWriter part(folder / std::to_string(&launch - journal.launches.data()));
    convert_launch(spool, journal, launch, *kernel.files, part);
    part.finish();
  });
}

Note left_out(const Launch& launch) {
  return {Note::Level::Incomplete,
          fmt::format("Launch {} ({}) is left out: {}.", launch.info.number,
                      printable(short_kernel_name(launch.info.name)), launch.why_not_recorded())};
}

}  // namespace

std::shared_ptr<const TraceFile> convert_spool(const Spool& spool, const Journal& journal,
                                               const std::filesystem::path& trace_path) {
  TraceWriter trace(trace_path);
  trace.set_provenance({journal.provenance.gpu, journal.provenance.driver, "gpusim capture"});
  for (const std::string& error : journal.errors) {
    trace.add_note({Note::Level::Incomplete, "The tracer met an error: " + error + "."});
  }
  for (const std::string& call : journal.unrecorded_calls) {
    trace.add_note({Note::Level::Warning,
                    fmt::format("The trace lacks the program's calls of {}.", printable(call))});
  }
  for (const Launch& launch : journal.launches) {
    if (launch.chosen && !launch.is_recorded()) {
      trace.add_note(left_out(launch));
    }
  }
  const auto [events, notes] = trace_events_of(journal);
  for (const Note& note : notes) {
    trace.add_note(note);
  }
  std::vector<const Launch*> launches;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::Launch) {
      launches.push_back(&journal.launches[event.kernel]);
    }
  }
  const TemporaryFolder parts;
  convert_launches(spool, journal, launches, parts.path());
  for (const Event& event : events) {
    if (event.kind == Event::Kind::Launch) {
      const TraceFile part(File::open(parts.path() / std::to_string(event.kernel)), "native");
      trace.add_kernel(part, 0, event.stream);
    } else {
      trace.add_event(event);
    }
  }
  return trace.finish();
}

}  // namespace gpusim::capture
