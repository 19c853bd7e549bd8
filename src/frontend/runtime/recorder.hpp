#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gpusim/trace_program.hpp"
#include "runtime/streams.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::capture {
class LaunchChooser;
}

namespace gpusim::runtime {

/// Writes the events that `gpusim capture` would record, and chooses the launches to trace.
class Recorder {
 public:
  /// Throws InputError for a bad choice of launches.
  explicit Recorder(const ProgramRequest& request);
  ~Recorder();

  TraceWriter& writer() { return writer_; }
  /// Whether transfers, records and waits are traced now.
  bool is_in_range() const { return in_profiler_range_ || !only_profiler_range_; }
  void set_profiler_range(bool inside);

  /// Adds an event as it is.
  void add(const Event& event);
  /// Adds a copy, a memset or a prefetch to the stream.
  void add_transfer(Stream& stream, Event event);
  /// Adds a wait or a synchronisation.
  void add_order(const Event& event);
  /// Adds a Priority event if the trace has given the stream another.
  void set_priority(Stream& stream, std::int32_t priority);
  Word fresh_marker() { return ++last_marker_; }

  /// Whether a launch of the kernel would be traced, if `ahead` others came first.
  bool would_trace(const std::string& kernel, Word ahead = 0);
  /// Numbers the next launch, and returns whether to trace it.
  bool begin_launch(const std::string& kernel, Stream& stream, std::int32_t priority);
  void end_launch(Stream& stream, bool traced, Word warp_instructions, Code code);
  Word launch_number() const { return launch_number_; }
  Word untraced_launches() const { return run_.launches - run_.traced_launches; }

  /// The trace and the counts.
  ProgramRun finish(const std::string& tool, std::vector<std::filesystem::path> sources);

 private:
  void settle_range_edge(bool by_next_event);

  std::unique_ptr<capture::LaunchChooser> chooser_;
  TraceWriter writer_;
  ProgramRun run_;
  bool only_profiler_range_;
  bool in_profiler_range_ = false;
  bool has_running_work_ = false;
  bool owes_synchronization_ = false;
  bool has_transfers_ = false;
  Word launch_number_ = 0;
  Word launches_outside_ = 0;
  Word last_marker_ = 0;
};

}  // namespace gpusim::runtime
