#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// Runs rounds of a fixed number of short tasks, on as many threads, the caller's among them.
///
/// Each thread takes its own task first, which keeps that task's data in its cache, and then steals
/// any that has not started. A round ends when its tasks are done, without a barrier for the
/// threads, so a thread that the system has descheduled delays no other.
class WorkerPool {
 public:
  /// Must not throw.
  using Task = std::function<void(std::uint32_t index)>;

  WorkerPool(std::uint32_t count, Task task);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  void run_round();

 private:
  struct alignas(kHostLineBytes) Claim {
    std::atomic<std::uint32_t> round{0};  ///< The last in which the task was started.
  };

  void work(std::uint32_t home);
  void take_tasks(std::uint32_t home, std::uint32_t round);

  Task task_;
  std::vector<Claim> claims_;
  alignas(kHostLineBytes) std::atomic<std::uint32_t> round_{0};
  std::atomic<bool> stopping_{false};
  alignas(kHostLineBytes) std::atomic<std::uint32_t> unfinished_{0};
  std::vector<std::thread> threads_;
};

}  // namespace gpusim
