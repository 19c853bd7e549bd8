#include "sim/worker_pool.hpp"

#include <utility>

namespace gpusim {
namespace {

/// Waits for a change, and returns the new value. A round lasts microseconds, less than a thread
/// takes to fall asleep and wake, so it spins first; yielding lets others use a shared core.
std::uint32_t await_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
  constexpr unsigned kLooksBetweenYields = 2000;
  constexpr unsigned kYields = 200;
  for (unsigned yield = 0; yield < kYields; ++yield) {
    for (unsigned look = 0; look < kLooksBetweenYields; ++look) {
      if (const std::uint32_t seen = value.load(std::memory_order_acquire); seen != old) {
        return seen;
      }
    }
    std::this_thread::yield();
  }
  value.wait(old);
  return value.load();
}

}  // namespace

WorkerPool::WorkerPool(std::uint32_t count, Task task) : task_(std::move(task)), claims_(count) {}

WorkerPool::~WorkerPool() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void WorkerPool::run_round() {
  // Threads start with the first round, so that a small run never pays for them.
  for (auto home = static_cast<std::uint32_t>(threads_.size() + 1); home < claims_.size(); ++home) {
    threads_.emplace_back([this, home] { work(home); });
  }
  unfinished_ = static_cast<std::uint32_t>(claims_.size());
  const std::uint32_t round = ++round_;
  round_.notify_all();
  take_tasks(0, round);
  for (std::uint32_t left = unfinished_; left != 0;) {
    left = await_change(unfinished_, left);
  }
}

void WorkerPool::work(std::uint32_t home) {
  for (std::uint32_t round = 0;;) {
    round = await_change(round_, round);
    if (stopping_) {
      return;
    }
    take_tasks(home, round);
  }
}

void WorkerPool::take_tasks(std::uint32_t home, std::uint32_t round) {
  const auto count = static_cast<std::uint32_t>(claims_.size());
  for (std::uint32_t offset = 0; offset < count; ++offset) {
    const std::uint32_t index = (home + offset) % count;
    std::uint32_t unclaimed = round - 1;
    std::atomic<std::uint32_t>& claim = claims_[index].round;
    if (claim.load(std::memory_order_relaxed) != unclaimed ||
        !claim.compare_exchange_strong(unclaimed, round)) {
      continue;
    }
    task_(index);
    if (--unfinished_ == 0) {
      unfinished_.notify_all();
    }
  }
}

}  // namespace gpusim
