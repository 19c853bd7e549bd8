#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "device/block_scheduler.hpp"
#include "device/memory_system.hpp"
#include "device/timeline.hpp"
#include "gpusim/results.hpp"
#include "sim/window_loop.hpp"
#include "sm/sm.hpp"

namespace gpusim {

/// How the host runs a simulation. None of it changes a result.
struct HostOptions {
  std::uint32_t threads = 1;
  Stepping stepping = Stepping::Windows;
  /// Shortens the window, for tests.
  Time longest_window = kNever;
};

/// All that was counted while a kernel ran.
struct KernelRun {
  Occupancy occupancy;
  Counters counters;
  ResourceUsage usage;
  Cycle active_cycles = 0;
  std::vector<TimeSlice> timeline;
  std::vector<BlockSpan> blocks;
};

/// A whole GPU, wired together, that runs one kernel at a time.
class Gpu {
 public:
  struct Launch {
    const KernelReader& kernel;
    const AllocationMap& allocations;
    bool keep_l2_contents = false;
    bool timeline = false;
    bool blocks = false;
    /// Called now and then with the number of warp instructions issued so far.
    std::function<void(std::uint64_t)> on_progress;
  };

  Gpu(const GpuConfig& config, const HostOptions& host);

  /// After an exception, the GPU cannot run another kernel.
  KernelRun run(const Launch& launch);
  /// Between kernels: leaves in the L2 what a copy of these bytes would.
  void pass_through_l2(Address address, std::uint64_t bytes);

 private:
  void start_kernel(const Launch& launch, const DecodedKernel& code, const Occupancy& occupancy);
  void start_block_logs(const Launch& launch);
  TimelineRecorder::Reading read_totals(Time now);
  void gather(KernelRun& run);

  const GpuConfig config_;
  GpuParts parts_;
  std::deque<HostScratch> scratch_;
  MemorySystem memory_;
  BlockScheduler& block_scheduler_;
  std::vector<Sm*> sms_;
  std::deque<BlockLog> block_logs_;  ///< One for each SM, if the launch asks for blocks.
  std::optional<WindowLoop> loop_;
};

}  // namespace gpusim
