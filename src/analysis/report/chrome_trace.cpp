// The timeline, in the JSON form of the Trace Event Format, which Perfetto and Chrome open. Its
// "processes" are groups of tracks here, and its "threads" are tracks.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "config/gpu_config.hpp"
#include "gpusim/report.hpp"
#include "render/json.hpp"
#include "render/program_screen.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

/// The most block spans and time slices to keep, over all kernels. This bounds the memory used, and
/// keeps the file small enough for viewers to open.
constexpr std::size_t kMostDetails = 400'000;

/// Writes events one to a line, and names each track when it is first used.
class TraceEventWriter {
 public:
  struct Group {
    std::uint32_t id = 0;
    std::string name;
  };

  explicit TraceEventWriter(std::ostream& out) : out_(out) {}

  /// Returns the track's members for span(). Tracks are listed in the order of their numbers.
  std::string track(const Group& group, std::uint32_t number, const std::string& name) {
    // Viewers take a thread's id to be unique over all processes.
    constexpr std::uint32_t kTracksInGroup = 1U << 20;
    const std::uint32_t id = group.id * kTracksInGroup + number % kTracksInGroup;
    std::string members = fmt::format(R"("pid":{},"tid":{})", open(group), id);
    if (tracks_.insert(id).second) {
      describe(members, "thread", name, id);
    }
    return members;
  }

  /// `arguments` is a JSON object, here and below.
  void span(const std::string& track, const std::string& name, double start_us, double end_us,
            const std::string& arguments) {
    // Both ends are rounded to the viewers' nanosecond, and the span is one short: a viewer that
    // adds the start and the length in floating point would otherwise see neighbours overlap.
    const double start = std::round(start_us * 1e3) / 1e3;
    const double end = std::max(start, (std::round(end_us * 1e3) - 1) / 1e3);
    write(fmt::format(R"("ph":"X",{},"name":{},"ts":{:.3f},"dur":{:.3f},"args":{})", track,
                      dump(name), start, end - start, arguments));
  }

  void counter(const Group& group, std::string_view name, double at_us,
               const std::string& arguments) {
    write(fmt::format(R"("ph":"C","pid":{},"tid":0,"name":"{}","ts":{:.3f},"args":{})", open(group),
                      name, at_us, arguments));
  }

 private:
  std::uint32_t open(const Group& group) {
    if (groups_.insert(group.id).second) {
      describe(fmt::format(R"("pid":{},"tid":0)", group.id), "process", group.name, group.id);
    }
    return group.id;
  }

  void describe(const std::string& members, std::string_view kind, const std::string& name,
                std::uint32_t place) {
    const std::string start = fmt::format(R"("ph":"M",{},"ts":0,"name":"{})", members, kind);
    write(fmt::format(R"({}_name","args":{{"name":{}}})", start, dump(name)));
    write(fmt::format(R"({}_sort_index","args":{{"sort_index":{}}})", start, place));
  }

  void write(const std::string& members) {
    out_ << (std::exchange(started_, true) ? ",\n" : "\n") << R"({"cat":"gpusim",)" << members
         << '}';
  }

  std::ostream& out_;
  bool started_ = false;
  std::set<std::uint32_t> groups_;
  std::set<std::uint32_t> tracks_;
};

/// A kernel's start time is known only once the program has ended, so everything is written then.
class ChromeTrace : public RunReport {
 public:
  ChromeTrace(std::ostream& out, const RunDescription& run,
              std::function<void(const std::string&)> warn)
      : out_(out), events_(out), run_(run), gpu_(run.config.gpu()), warn_(std::move(warn)) {}

  void add(const KernelResult& result) override {
    Kernel kernel{.name = printable(short_kernel_name(result.kernel.name)),
                  .bottleneck = result.bottleneck ? result.bottleneck->name : "no verdict"};
    const std::size_t details = result.blocks.size() + result.timeline.size();
    if (details_ + details <= kMostDetails) {
      details_ += details;
      kernel.blocks = result.blocks;
      kernel.slices = result.timeline;
    } else {
      ++kernels_without_details_;
      kernel.slices = {as_one_slice(result.timeline)};
    }
    kernels_.push_back(std::move(kernel));
  }

  void add_program(const ProgramResult& program) override {
    Json about = {{"trace", run_.trace}, {"config", describe(run_.config)}};
    for (const Note& note : program.notes) {
      about["notes"].push_back(note.text);
    }
    out_ << R"({"displayTimeUnit":"ns","otherData":)" << dump(about) << R"(,"traceEvents":[)";
    write_steps(program.steps);
    for (const LinkSample& sample : program.link) {
      events_.counter(bandwidth_, "Host link (GB/s)", sample.start_us,
                      fmt::format(R"({{"to the GPU":{:.2f},"to the host":{:.2f}}})",
                                  sample.to_device / 1e9, sample.to_host / 1e9));
    }
    out_ << "\n]}\n";
    if (kernels_without_details_ > 0) {
      warn_(fmt::format("to stay small, the timeline has no blocks for {}; --kernel chooses fewer",
                        count_of(kernels_without_details_, "later kernel")));
    }
  }

 private:
  struct Kernel {
    std::string name;
    std::string bottleneck;
    std::vector<BlockSpan> blocks;
    std::vector<TimeSlice> slices;
  };

  static TimeSlice as_one_slice(const std::vector<TimeSlice>& slices) {
    TimeSlice whole;
    for (const TimeSlice& slice : slices) {
      whole.cycles += slice.cycles;
      whole.l2_bytes += slice.l2_bytes;
      whole.dram_read_bytes += slice.dram_read_bytes;
      whole.dram_write_bytes += slice.dram_write_bytes;
    }
    return whole;
  }

  /// In order of time, so that where two steps sample a counter at one moment, the later one wins.
  void write_steps(const std::vector<ProgramStep>& steps) {
    std::map<std::uint64_t, std::uint32_t> stream_tracks;
    std::multimap<double, std::pair<const ProgramStep*, const Kernel*>> by_start;
    std::size_t launches = 0;
    for (const ProgramStep& step : steps) {
      stream_tracks[step.stream] = 0;
      const bool is_kernel = step.activity == Activity::Kernel;
      by_start.insert({step.start_us, {&step, is_kernel ? &kernels_.at(launches++) : nullptr}});
    }
    std::uint32_t tracks = 0;
    for (auto& [stream, track] : stream_tracks) {
      track = tracks++;
    }
    for (const auto& [start, entry] : by_start) {
      const auto& [step, kernel] = entry;
      write_step(*step, stream_tracks[step->stream], kernel);
      if (kernel != nullptr) {
        write_kernel(*step, *kernel);
      } else if (step->activity == Activity::CopyOnDevice || step->activity == Activity::Memset) {
        const std::uint64_t read = step->activity == Activity::Memset ? 0 : step->bytes;
        write_rates(start, step->time_us,
                    {.dram_read_bytes = read, .dram_write_bytes = step->bytes});
        write_rates(start + step->time_us, 0, {});
      }
    }
  }

  void write_step(const ProgramStep& step, std::uint32_t stream_track, const Kernel* kernel) {
    Json arguments = {{"stream", step.stream}};
    if (step.kernel != 0) {
      arguments["launch"] = step.kernel;
    }
    if (kernel != nullptr) {
      arguments["bottleneck"] = kernel->bottleneck;
    } else {
      arguments["bytes"] = step.bytes;
    }
    const std::string stream =
        step.stream == 0 ? "Default stream" : fmt::format("Stream {}", step.stream);
    for (const std::string& track :
         {events_.track(streams_, stream_track, stream),
          events_.track(engines_, static_cast<std::uint32_t>(step.engine),
                        label_of(step.engine))}) {
      events_.span(track, kernel != nullptr ? kernel->name : label_of(step), step.start_us,
                   step.start_us + step.time_us, dump(arguments));
    }
  }

  /// The launch overhead is drawn before the active cycles.
  void write_kernel(const ProgramStep& step, const Kernel& kernel) {
    const double end_us = step.start_us + step.time_us;
    const auto time_of = [&](std::uint64_t cycle) {
      return std::min(end_us, step.start_us + microseconds(gpu_.launch.overhead + cycle));
    };
    for (const TimeSlice& slice : kernel.slices) {
      write_rates(time_of(slice.first_cycle), microseconds(slice.cycles), slice);
    }
    write_rates(end_us, 0, {});
    for (const BlockSpan& span : kernel.blocks) {
      const TraceEventWriter::Group sm{bandwidth_.id + 1 + span.sm, fmt::format("SM {}", span.sm)};
      events_.span(
          events_.track(sm, span.place, fmt::format("Place {}", span.place)), kernel.name,
          time_of(span.first_cycle), time_of(span.first_cycle + span.cycles),
          fmt::format(R"({{"first block":{},"blocks":{}}})", span.first_block, span.blocks));
    }
  }

  void write_rates(double start_us, double time_us, const TimeSlice& traffic) {
    const auto rate = [time_us](std::uint64_t bytes) {
      return time_us > 0 ? static_cast<double>(bytes) / time_us / 1e3 : 0;
    };
    events_.counter(bandwidth_, "L2 (GB/s)", start_us,
                    fmt::format(R"({{"to and from the SMs":{:.1f}}})", rate(traffic.l2_bytes)));
    events_.counter(bandwidth_, "DRAM (GB/s)", start_us,
                    fmt::format(R"({{"read":{:.1f},"write":{:.1f}}})",
                                rate(traffic.dram_read_bytes), rate(traffic.dram_write_bytes)));
  }

  double microseconds(std::uint64_t cycles) const {
    return static_cast<double>(cycles) * 1e6 / static_cast<double>(gpu_.sm.clock);
  }

  const TraceEventWriter::Group streams_{1, "Streams"};
  const TraceEventWriter::Group engines_{2, "Engines"};
  const TraceEventWriter::Group bandwidth_{3, "Bandwidth"};

  std::ostream& out_;
  TraceEventWriter events_;
  const RunDescription& run_;
  GpuConfig gpu_;
  std::function<void(const std::string&)> warn_;
  std::vector<Kernel> kernels_;
  std::size_t details_ = 0;
  std::uint64_t kernels_without_details_ = 0;
};

}  // namespace

std::unique_ptr<RunReport> timeline_report(std::ostream& out, const RunDescription& run,
                                           std::function<void(const std::string&)> warn) {
  return std::make_unique<ChromeTrace>(out, run, std::move(warn));
}

}  // namespace gpusim
