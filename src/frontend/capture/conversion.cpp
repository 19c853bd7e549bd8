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

/// Launches are converted so many at a time, which bounds the files that wait to join the trace.
constexpr std::size_t kLaunchesAtOnce = 1024;

/// Converts launches ahead of their turn, on all cores, each into a native file of its own.
class LaunchConverter {
 public:
  LaunchConverter(const Spool& spool, const Journal& journal, std::span<const Event> events)
      : spool_(spool), journal_(journal) {
    for (const Event& event : events) {
      if (event.kind == Event::Kind::Launch) {
        launches_.push_back(&journal.launches[event.kernel]);
      }
    }
  }

  /// The file of the next launch among the events.
  File next() {
    if (taken_ % kLaunchesAtOnce == 0) {
      convert_from(taken_);
    }
    const fs::path path = path_of(taken_++);
    File file = File::open(path);
    fs::remove(path);
    return file;
  }

 private:
  struct Kernel {
    std::mutex mutex;
    std::optional<KernelFiles> files;
  };

  fs::path path_of(std::size_t place) const { return parts_.path() / std::to_string(place); }

  void convert_from(std::size_t first) {
    std::vector<std::pair<std::uint64_t, std::size_t>> largest_first;
    for (std::size_t place = first; place < std::min(first + kLaunchesAtOnce, launches_.size());
         ++place) {
      kernels_[spool_.listing_of(*launches_[place])];
      largest_first.emplace_back(spool_.records_of(*launches_[place]).stored_bytes(), place);
    }
    std::ranges::stable_sort(largest_first, std::greater(), [](auto each) { return each.first; });
    parallel_for(largest_first.size(), available_cores(),
                 [&](std::size_t index) { convert(largest_first[index].second); });
  }

  void convert(std::size_t place) {
    const Launch& launch = *launches_[place];
    Kernel& kernel = kernels_.at(spool_.listing_of(launch));
    {
      const std::scoped_lock lock(kernel.mutex);
      if (!kernel.files) {
        kernel.files.emplace(spool_, launch);
      }
    }
    TraceWriter part(path_of(place));
    convert_launch(spool_, journal_, launch, *kernel.files, part);
    part.finish();
  }

  const Spool& spool_;
  const Journal& journal_;
  std::vector<const Launch*> launches_;
  std::size_t taken_ = 0;
  std::map<fs::path, Kernel> kernels_;  ///< By listing.
  TemporaryFolder parts_;
};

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
  LaunchConverter converter(spool, journal, events);
  for (const Event& event : events) {
    if (event.kind == Event::Kind::Launch) {
      trace.add_kernel(TraceFile(converter.next(), "native"), 0, event.stream);
    } else {
      trace.add_event(event);
    }
  }
  return trace.finish();
}

}  // namespace gpusim::capture
