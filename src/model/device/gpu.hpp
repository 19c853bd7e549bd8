#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "device/command_processor.hpp"
#include "device/memory_system.hpp"
#include "sim/window_loop.hpp"
#include "sm/sm.hpp"

namespace gpusim {

/// How the host runs a simulation. None of it changes a result.
struct HostOptions {
  std::uint32_t threads = 1;
  Stepping stepping = Stepping::Windows;
  /// Shortens the window, for tests.
  Time longest_window = kNever;
  /// If not null, how many of the threads may be used just now.
  const std::atomic<std::uint32_t>* thread_share = nullptr;
};

/// When a program's tasks ran.
struct Schedule {
  std::vector<TaskSpan> tasks;
  std::vector<LinkSample> link;
};

/// A whole GPU, wired together.
class Gpu {
 public:
  /// Called now and then with the warp instructions issued by the kernels not yet reported.
  using OnProgress = std::function<void(std::uint64_t)>;

  Gpu(const GpuConfig& config, const HostOptions& host);

  const GpuConfig& config() const { return config_; }
  const HostOptions& host() const { return host_; }

  /// Runs a program on one clock, from empty caches and an idle GPU. After an exception, the GPU
  /// cannot run another.
  Schedule run(std::span<const Task> tasks, const LaunchOptions& options,
               const OnProgress& on_progress);

  /// Starts a program of which only the first tasks are known, in place of run(). `options` must
  /// last as long as it does.
  void begin(std::span<const Task> tasks, const LaunchOptions& options);
  /// `tasks` are those given before, and more.
  void extend(std::span<const Task> tasks);
  /// Runs that program until `task` has ended and no further, and returns when that was, in cycles
  /// from its start.
  double run_until(TaskId task, const OnProgress& on_progress);

  /// What the last program left in the L2 and not in DRAM.
  std::uint64_t dirty_bytes() const { return memory_.dirty_bytes(); }

 private:
  void load(std::span<const Task> tasks, const LaunchOptions& options, Ending ending);
  void end_window(Time now, const OnProgress& on_progress);
  [[noreturn]] void report_deadlock() const;

  const GpuConfig config_;
  const HostOptions host_;
  GpuParts parts_;
  std::deque<HostScratch> scratch_;
  LaunchTable launch_table_{};
  std::uint32_t kernels_launched_ = 0;
  MemorySystem memory_;
  CopyEngine& copy_engine_;
  CommandProcessor& command_processor_;
  std::vector<Sm*> sms_;
  std::vector<Inbox<ClusterMessage>*> cluster_inboxes_;  ///< The SMs'.
  Time longest_window_ = 0;
  std::optional<WindowLoop> loop_;
  std::unique_ptr<Launches> launches_;  ///< Of the latest program.
  std::uint64_t windows_ = 0;
};

}  // namespace gpusim
