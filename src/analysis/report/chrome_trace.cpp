// The timeline, in the JSON form of the Trace Event Format, which Perfetto and Chrome open. Its
// "processes" are groups of tracks here, and its "threads" are tracks.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "config/gpu_config.hpp"
#include "gpusim/report.hpp"
#include "render/figures.hpp"
#include "render/json.hpp"
#include "render/margins.hpp"
#include "render/program_estimates.hpp"
#include "render/wording.hpp"
#include "report/launch_schedule.hpp"
#include "report/step_tracks.hpp"
#include "report/summed_levels.hpp"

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
    names_.add(result);
    Kernel kernel{.bottleneck = result.bottleneck ? result.bottleneck->name : "no verdict",
                  .inherited_read_bytes = std::llround(result.metrics["l2.inherited.read_bytes"]),
                  .inherited_write_back_bytes =
                      std::llround(result.metrics["l2.inherited.write_back_bytes"])};
    kernel.sampling = sampling_arguments_of(result);
    count_sampling(result, sampling_);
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
    Json about = {
        {"trace", run_.trace}, {"config", describe(run_.config)}, {"caches", name_of(run_.caches)}};
    if (sampling_) {
      about["sampled"] = fmt::format("{} {}.", describe(*sampling_), kEstimateLegend);
    }
    for (const Note& note : program.notes) {
      about["notes"].push_back(describe(note));
    }
    out_ << R"({"displayTimeUnit":"ns","otherData":)" << dump(about) << R"(,"traceEvents":[)";
    const LaunchSchedule schedule(program, names_);
    write_tracks(streams_, tracks_by_stream(program), program, schedule);
    write_tracks(engines_, tracks_by_engine(program), program, schedule);
    write_kernel_count(schedule);
    write_bandwidth(program, schedule);
    write_blocks(schedule);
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
    std::string bottleneck;
    std::int64_t inherited_read_bytes = 0;
    std::int64_t inherited_write_back_bytes = 0;
    std::vector<BlockSpan> blocks;
    std::vector<TimeSlice> slices;
    Json sampling;  ///< More arguments, or null.
  };

  struct PlacedBlocks {
    TimeSpan span;
    std::size_t launch = 0;
    const BlockSpan* blocks = nullptr;
  };

  static Json sampling_arguments_of(const KernelResult& result) {
    Json arguments;
    if (result.sampling) {
      arguments["sampled"] = describe(*result.sampling, result.kernel);
    }
    for (const auto& [name, key] :
         {std::pair{"inherited bytes read, estimated", "l2.inherited.read_bytes"},
          std::pair{"inherited bytes written back, estimated", "l2.inherited.write_back_bytes"}}) {
      if (const Figure bytes = figure_of(result.metrics, key); bytes.is_estimate()) {
        arguments[name] = with_range(bytes, format_count);
      }
    }
    return arguments;
  }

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

  void write_tracks(const TraceEventWriter::Group& group, const std::vector<StepTrack>& tracks,
                    const ProgramResult& program, const LaunchSchedule& schedule) {
    const std::vector<Figure> starts = starts_of(program);
    std::uint32_t number = 0;
    for (const auto& [label, lanes] : tracks) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const std::string track = events_.track(
            group, number++, lane == 0 ? label : fmt::format("{}, lane {}", label, lane + 1));
        for (const std::size_t place : lanes[lane]) {
          const ProgramStep& step = program.steps[place];
          Json arguments = arguments_of(step, starts[place]);
          if (step.activity == Activity::Kernel) {
            arguments.update(arguments_of(schedule.launch_of_step(place), schedule));
          }
          const std::string mark = step.time_us_interval ? "~" : "";
          events_.span(track, mark + schedule.label_of_step(place), step.start_us,
                       span_of(step).end, dump(arguments));
        }
      }
    }
  }

  static Json arguments_of(const ProgramStep& step, const Figure& start) {
    Json arguments = {{"stream", step.stream}};
    const auto add_if_any = [&arguments](const char* name, auto value) {
      if (value != decltype(value){}) {
        arguments[name] = value;
      }
    };
    add_if_any("launch", step.kernel);
    add_if_any("priority", step.priority);
    add_if_any("graph", step.graph);
    add_if_any("programmatic", step.programmatic);
    add_if_any("launch overhead (ns)", std::llround(step.launch_us * 1e3));
    if (step.activity != Activity::Kernel) {
      arguments["bytes"] = step.bytes;
    }
    for (const auto& [name, time] :
         {std::pair{"start, estimated", start}, std::pair{"time, estimated", duration_of(step)}}) {
      if (time.is_estimate()) {
        arguments[name] = with_margin(time, format_time, {});
      }
    }
    return arguments;
  }

  Json arguments_of(std::size_t launch, const LaunchSchedule& schedule) const {
    const Kernel& kernel = kernels_.at(launch);
    Json arguments = {{"bottleneck", kernel.bottleneck}};
    if (!schedule.step(launch).complete) {
      arguments["time"] = kWhyTimeIsUnknown;
    }
    if (run_.caches == Caches::Carried) {
      arguments["inherited bytes read"] = kernel.inherited_read_bytes;
      arguments["inherited bytes written back"] = kernel.inherited_write_back_bytes;
    }
    if (const std::string overlap = schedule.describe_overlap(launch); !overlap.empty()) {
      arguments["overlap"] = overlap;
    }
    if (!kernel.sampling.is_null()) {
      arguments.update(kernel.sampling);
    }
    return arguments;
  }

  void write_kernel_count(const LaunchSchedule& schedule) {
    SummedLevels<1> running;
    for (std::size_t launch = 0; launch < kernels_.size(); ++launch) {
      running.add(running_span_of(schedule.step(launch)), {1});
    }
    running.for_each([this](double at_us, const auto& count) {
      events_.counter(engines_, "Kernels", at_us, fmt::format(R"({{"running":{:.0f}}})", count[0]));
    });
  }

  /// Each counter is the sum over all the steps that run at that moment.
  void write_bandwidth(const ProgramResult& program, const LaunchSchedule& schedule) {
    SummedLevels<3> rates;
    const auto add = [&rates](const TimeSpan& span, const TimeSlice& traffic) {
      const auto rate = [&span](std::uint64_t bytes) {
        return static_cast<double>(bytes) / span.length() / 1e3;
      };
      if (span.length() > 0) {
        rates.add(span, {rate(traffic.l2_bytes), rate(traffic.dram_read_bytes),
                         rate(traffic.dram_write_bytes)});
      }
    };
    for (std::size_t launch = 0; launch < kernels_.size(); ++launch) {
      for (const TimeSlice& slice : kernels_[launch].slices) {
        add(cycles_of(schedule.step(launch), slice.first_cycle, slice.cycles), slice);
      }
    }
    for (const ProgramStep& step : program.steps) {
      if (step.activity != Activity::Kernel) {
        add(running_span_of(step), traffic_of(step));
      }
    }
    rates.for_each([this](double at_us, const auto& rate) {
      events_.counter(bandwidth_, "L2 (GB/s)", at_us,
                      fmt::format(R"({{"to and from the SMs":{:.1f}}})", rate[0]));
      events_.counter(bandwidth_, "DRAM (GB/s)", at_us,
                      fmt::format(R"({{"read":{:.1f},"write":{:.1f}}})", rate[1], rate[2]));
    });
  }

  /// With cold caches a copy makes no requests, and one within the GPU is timed as DRAM traffic.
  TimeSlice traffic_of(const ProgramStep& copy) const {
    if (run_.caches == Caches::Carried) {
      return {.dram_read_bytes = copy.dram_read_bytes, .dram_write_bytes = copy.dram_write_bytes};
    }
    const bool reads = copy.activity == Activity::CopyOnDevice;
    const bool writes = reads || copy.activity == Activity::Memset;
    return {.dram_read_bytes = reads ? copy.bytes : 0, .dram_write_bytes = writes ? copy.bytes : 0};
  }

  /// Kernels that share an SM each number its places from 0, so the places are dealt out again.
  void write_blocks(const LaunchSchedule& schedule) {
    std::map<std::uint32_t, std::vector<PlacedBlocks>> by_sm;
    for (std::size_t launch = 0; launch < kernels_.size(); ++launch) {
      const ProgramStep& step = schedule.step(launch);
      const double end = span_of(step).end;
      for (const BlockSpan& blocks : kernels_[launch].blocks) {
        const TimeSpan span = cycles_of(step, blocks.first_cycle, blocks.cycles);
        by_sm[blocks.sm].push_back(
            {{std::min(span.start, end), std::min(span.end, end)}, launch, &blocks});
      }
    }
    for (const auto& [sm, all] : by_sm) {
      const TraceEventWriter::Group group{bandwidth_.id + 1 + sm, fmt::format("SM {}", sm)};
      const std::vector<TimeSpan> spans = transformed(all, &PlacedBlocks::span);
      const std::vector<std::size_t> places = assign_lanes(spans);
      for (const std::size_t each : order_by_start(spans)) {
        const auto& [span, launch, blocks] = all[each];
        const auto place = static_cast<std::uint32_t>(places[each]);
        events_.span(
            events_.track(group, place, fmt::format("Place {}", place)), names_.brief(launch),
            span.start, span.end,
            fmt::format(R"({{"launch":{},"first block":{},"blocks":{}}})",
                        schedule.step(launch).kernel, blocks->first_block, blocks->blocks));
      }
    }
  }

  /// When some of a kernel's active cycles ran. They follow its launch overhead or gap.
  TimeSpan cycles_of(const ProgramStep& kernel, std::uint64_t first, std::uint64_t count) const {
    const double start = running_span_of(kernel).start;
    return {start + microseconds(first), start + microseconds(first + count)};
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
  LaunchNames names_;
  std::vector<Kernel> kernels_;
  std::optional<SamplingTotals> sampling_;
  std::size_t details_ = 0;
  std::uint64_t kernels_without_details_ = 0;
};

}  // namespace

std::unique_ptr<RunReport> timeline_report(std::ostream& out, const RunDescription& run,
                                           std::function<void(const std::string&)> warn) {
  return std::make_unique<ChromeTrace>(out, run, std::move(warn));
}

}  // namespace gpusim
