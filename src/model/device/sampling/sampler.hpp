#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "device/sampling/launch_kinds.hpp"
#include "device/sampling/simulated_launch.hpp"
#include "device/sampling/unwarmed_launches.hpp"

namespace gpusim {

/// Decides what a sampled run simulates: see docs/sampling.md. It is no part of the GPU.
///
/// The command processor calls it as each launch comes and goes, and the GPU between windows, which
/// is the only time at which it touches other parts.
class Sampler {
 public:
  /// A kernel that has passed the front end.
  struct Admission {
    TaskId task = 0;
    std::size_t kernel = 0;
    Cycle now = 0;
    Cycle launch_cycles = 0;
    bool queued = false;
    bool programmatic = false;
    bool has_dependent = false;
  };

  /// All of these must outlive it.
  Sampler(const TraceFile& trace, const GpuConfig& gpu, const AllocationHistory& allocations);

  /// A program starts, from empty caches.
  void begin(std::span<const Task> tasks);
  /// `tasks` are those given before, and more.
  void extend(std::span<const Task> tasks);
  /// Nothing if the launch is to be simulated, and then opened() must follow.
  std::optional<StandIn> admit(const Admission& launch);
  void opened(TaskId task, const Launch& launch);
  void transfer_started(const Movement& movement);
  /// The estimated time of what has been skipped within a simulated launch so far.
  double skipped_cycles(TaskId task) const;
  /// `times` is absent if the launch ended before its programmatic primary.
  void ended(TaskId task, Cycle when, const std::optional<StandIn>& times);

  /// Reports the launches that have been reused, warms the L2 and skips ahead.
  void end_window(const SampledMachine& machine, Cycle now);
  /// Adds what was skipped, and the margins, to the report of a launch that was simulated.
  void complete(LaunchReport& report);

  /// Whether the program's caches and clock may now differ from the exact run's.
  bool has_skipped() const { return has_skipped_; }
  /// Within the launches that have yet to be reported.
  std::uint64_t instructions_skipped() const;

 private:
  struct Running {
    Survey survey;
    std::shared_ptr<LaunchKind> kind;  ///< Null if other work may share the SMs with it.
    Cycle start = 0;
    std::optional<SimulatedLaunch> skipper;
    std::optional<StandIn> times;
    bool ended = false;
  };

  LaunchContext context_of(const Admission& launch, const Survey& survey);
  void follow_tensor_load(const Survey& survey, Cycle start, double cycles);
  double tensor_load_at(Cycle now) const;

  const GpuConfig& gpu_;
  Surveyor surveyor_;
  LaunchKinds kinds_;
  UnwarmedLaunches unwarmed_;
  std::vector<bool> lone_;
  TaskId last_lone_ = 0;  ///< That has been admitted.
  std::map<TaskId, Running> running_;
  std::vector<LaunchReport> reused_;        ///< To be reported.
  std::optional<LaunchId> awaits_warming_;  ///< A simulated launch that follows reused ones.
  bool has_skipped_ = false;

  std::unordered_set<std::uint64_t> codes_run_;
  std::uint64_t previous_code_ = 0;
  // The mean load of the tensor cores that the SMs' clocks follow, and when it was so.
  double tensor_load_ = 0;
  double tensor_load_time_ = 0;
};

}  // namespace gpusim
