#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/program/task.hpp"
#include "device/timeline.hpp"
#include "interconnect/gpu_part.hpp"
#include "sm/launch.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {

class Sampler;
class Sm;
struct Margins;

/// All that was counted for a kernel, a copy or a memset.
struct LaunchReport {
  TaskId task = 0;
  Counters counters;
  Cycle launch_cycles = 0;

  // The rest is only for a kernel.
  std::optional<KernelReader> kernel;
  AllocationTraffic::Totals allocations;
  ResourceUsage usage;
  Cycle active_cycles = 0;
  Cycle skipped_cycles = 0;  ///< Of those reference cycles, by the SM whose clock was slowest.
  std::vector<TimeSlice> timeline;
  std::vector<BlockSpan> blocks;
  std::optional<Sampling> sampling;
  std::shared_ptr<const Margins> margins;  ///< Null unless some of this is estimated.
};

/// What is wanted of a program's launches.
struct LaunchOptions {
  const TraceFile& trace;
  const AllocationHistory& allocations;
  bool timeline = false;
  bool blocks = false;
  /// Called as each launch's counts become final, which is not always in order.
  std::function<void(LaunchReport)> on_report;
  /// The L2 starts with this much dirty data that is not the program's.
  std::uint64_t dirty_bytes = 0;
  Sampler* sampler = nullptr;  ///< Null in an exact run.
};

/// The launches that are under way, each with its id and its accounts. This is the simulator's
/// bookkeeping, and no part of the GPU.
///
/// The command processor opens and ends launches while other parts run. That is safe because no
/// other part knows of a new id yet, and because reports are made only between windows.
class Launches {
 public:
  struct Machine {
    const GpuConfig& gpu;
    GpuParts& parts;
    std::span<Sm* const> sms;
    LaunchTable& table;
    std::uint32_t& kernels_launched;
  };

  Launches(const Machine& machine, const LaunchOptions& options)
      : machine_(machine), options_(options) {}

  /// No launch may be opened until one has been reported.
  bool full() const { return records_.size() == kLaunchIds; }
  Launch& open_kernel(TaskId task, std::size_t kernel);
  LaunchId open_transfer(TaskId task) { return open(task, 1).first; }
  TaskId task_of(LaunchId launch) const { return records_.at(launch).task; }
  void start(LaunchId launch, Cycle now, Cycle launch_cycles);
  void end(LaunchId launch, Cycle when);

  /// Between windows: reports the launches that have ended and whose traffic has drained.
  void report_finished(Time now);
  /// Between windows, for a launch that was never opened.
  void report_stand_in(LaunchReport report) const;
  bool empty() const { return records_.empty(); }
  bool any_in_clusters() const { return in_clusters_ > 0; }
  /// By the kernels that have yet to be reported.
  std::uint64_t instructions_issued() const;
  Sampler* sampler() const { return options_.sampler; }

  // Between windows, of a kernel that has yet to be reported.
  std::uint64_t instructions_issued_by(LaunchId launch) const;
  /// Nothing if it has not started.
  std::optional<Cycle> cycles_so_far(LaunchId launch, Cycle now) const;
  /// With no timeline or blocks.
  LaunchReport report_so_far(LaunchId launch, Cycle now) const;

 private:
  struct Record {
    TaskId task = 0;
    std::vector<Account> accounts;  ///< One for each group.
    std::unique_ptr<Launch> kernel;
    std::optional<Cycle> start;
    Cycle launch_cycles = 0;
    Cycle end = 0;
    TimelineRecorder timeline;
  };

  std::pair<const LaunchId, Record>& open(TaskId task, std::size_t instructions);
  bool drained(LaunchId launch, const Record& record) const;
  static void add_to_timeline(Record& record, Time now);
  LaunchReport counts_of(const Record& record, Cycle end) const;
  LaunchReport report_of(Record& record) const;

  Machine machine_;
  const LaunchOptions& options_;
  std::map<LaunchId, Record> records_;
  std::vector<LaunchId> ended_;
  LaunchId next_id_ = 0;
  std::uint32_t in_clusters_ = 0;                      ///< How many of the kernels are.
  std::map<std::string, std::uint32_t> code_numbers_;  ///< By the kernel's name.
};

}  // namespace gpusim
