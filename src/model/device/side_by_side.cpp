#include "device/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "base/ordered_jobs.hpp"
#include "device/simulate.hpp"

namespace gpusim {
namespace {

/// Each takes tens of megabytes.
constexpr std::size_t kMostMachines = 16;
/// Reports are held until those before them are in, so a long kernel lets only so many pass it.
constexpr std::size_t kReportsHeldForEachMachine = 8;
constexpr std::chrono::milliseconds kTimeBetweenProgressReports{50};

class SideBySide {
 public:
  SideBySide(const GpuConfig& gpu, const HostOptions& host, const LaunchOptions& options,
             unsigned machines)
      : gpu_(gpu), host_(host), options_(options), machines_(machines), jobs_(machines) {
    host_.thread_share = &thread_share_;
  }
  SideBySide(const SideBySide&) = delete;
  SideBySide& operator=(const SideBySide&) = delete;
  ~SideBySide() { abandoned_ = true; }

  bool has_room() const { return jobs_.size() < kReportsHeldForEachMachine * machines_.size(); }
  void add(Work& kernel) {
    jobs_.add([this, &kernel](unsigned thread) { return run(kernel, machines_[thread]); });
  }

  std::uint64_t issued() const { return issued_; }
  LaunchReport take(const Gpu::OnProgress& on_progress) {
    while (!jobs_.ready_within(kTimeBetweenProgressReports)) {
      on_progress(issued_);
    }
    Outcome outcome = jobs_.take();
    issued_ -= outcome.issued;
    return std::move(outcome.report);
  }

 private:
  struct Outcome {
    LaunchReport report;
    std::uint64_t issued = 0;  ///< Its part of issued_.
  };

  Outcome run(Work& kernel, std::unique_ptr<Gpu>& kept) {
    Outcome outcome;
    LaunchOptions options = options_;
    options.on_report = [&outcome](LaunchReport report) { outcome.report = std::move(report); };
    const auto on_progress = [&](std::uint64_t issued) {
      if (abandoned_) {
        throw std::runtime_error("the run was abandoned");
      }
      // A kernel that has been reported no longer counts in `issued`.
      issued = std::max(issued, outcome.issued);
      issued_ += issued - std::exchange(outcome.issued, issued);
    };
    count_running(1);
    // A GPU that has thrown cannot run another kernel, so it is then not put back.
    std::unique_ptr<Gpu> machine = kept ? std::move(kept) : std::make_unique<Gpu>(gpu_, host_);
    try {
      time_alone(*machine, kernel, options, on_progress);
    } catch (...) {
      count_running(-1);
      throw;
    }
    count_running(-1);
    kept = std::move(machine);
    return outcome;
  }

  /// A kernel to a thread is the better use of the cores, so a kernel gets more threads only when
  /// there are too few to run: at the end, or behind a long one.
  void count_running(int change) {
    const std::scoped_lock lock(mutex_);
    running_ += change;
    thread_share_ = host_.threads / std::max(running_, 1);
  }

  const GpuConfig& gpu_;
  HostOptions host_;
  const LaunchOptions& options_;
  std::vector<std::unique_ptr<Gpu>> machines_;  ///< One for each thread of jobs_.
  std::atomic<std::uint64_t> issued_ = 0;       ///< By the kernels that have not been taken.
  std::atomic<bool> abandoned_ = false;
  std::mutex mutex_;
  int running_ = 0;
  std::atomic<std::uint32_t> thread_share_ = 1;
  OrderedJobs<Outcome> jobs_;  ///< Last, since its threads use all the rest.
};

void time_in_turn(std::span<Work* const> kernels, Gpu& machine, LaunchOptions options,
                  const std::function<void(std::size_t, const LaunchReport&)>& on_report,
                  const Gpu::OnProgress& on_progress) {
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    options.on_report = [&](const LaunchReport& report) { on_report(place, report); };
    time_alone(machine, *kernels[place], options, on_progress);
    on_progress(0);
  }
}

}  // namespace

void time_side_by_side(std::span<Work* const> kernels, Gpu& machine, const LaunchOptions& options,
                       const std::function<void(std::size_t, const LaunchReport&)>& on_report,
                       const Gpu::OnProgress& on_progress) {
  const std::size_t machines =
      std::min({kernels.size(), std::size_t{machine.host().threads}, kMostMachines});
  // A sampler learns from each kernel for those that follow.
  if (machines <= 1 || options.sampler != nullptr) {
    time_in_turn(kernels, machine, options, on_report, on_progress);
    return;
  }
  SideBySide runs(machine.config(), machine.host(), options, static_cast<unsigned>(machines));
  for (std::size_t added = 0, place = 0; place < kernels.size(); ++place) {
    for (; added < kernels.size() && runs.has_room(); ++added) {
      runs.add(*kernels[added]);
    }
    on_report(place, runs.take(on_progress));
    on_progress(runs.issued());
  }
}

}  // namespace gpusim
