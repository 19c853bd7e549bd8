#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// Runs rounds of short jobs on several threads, the caller's among them. A round has stages, which
/// follow each other, and a stage has a job for each group.
///
/// A thread runs the jobs of its own groups, which keeps their data in its cache, and when it has
/// waited a while it steals any that has not started. Whichever thread ends a stage's last job
/// opens the next stage. Only jobs are waited for, never threads, so a thread that the system has
/// descheduled between jobs delays no other.
class WorkerPool {
 public:
  /// Must not throw.
  using Job = std::function<void(std::uint32_t group, std::uint32_t stage)>;

  WorkerPool(std::uint32_t groups, std::uint32_t stages, Job job);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Returns when every job has run. `threads` is from 1 to the number of groups.
  void run_round(std::uint32_t threads);

 private:
  /// Counts through the rounds: a step of rest before each, and then its stages.
  using Step = std::uint64_t;

  struct alignas(kHostLineBytes) Claim {
    std::atomic<Step> step{0};  ///< The last in which the group's job was started.
  };

  bool is_rest(Step step) const { return step % (stages_ + 1) == 0; }
  void work(std::uint32_t home);
  void take_part(std::uint32_t home, std::uint32_t threads, Step step);
  void try_job(std::uint32_t group, Step step);

  const std::uint32_t stages_;
  const Job job_;
  std::vector<Claim> claims_;
  std::vector<std::thread> workers_;
  std::atomic<std::uint32_t> threads_{1};  ///< 0 tells them to stop.
  alignas(kHostLineBytes) std::atomic<Step> step_{0};
  alignas(kHostLineBytes) std::atomic<std::uint32_t> unfinished_;
};

}  // namespace gpusim
