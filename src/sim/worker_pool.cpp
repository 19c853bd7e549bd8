#include "sim/worker_pool.hpp"

#include <chrono>
#include <utility>

namespace gpusim {
namespace {

using namespace std::chrono_literals;

/// A thread that is running starts its own jobs well within this time.
constexpr auto kTimeBeforeStealing = 5us;
/// A stage lasts less than a thread takes to fall asleep and wake, so a thread spins this long.
constexpr auto kTimeBeforeSleeping = 1ms;

/// Leaves the core's resources to its other hardware thread for a moment.
void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

/// Spins until `value` is not `old`, and returns false if that takes over `limit`.
bool changes_within(std::chrono::nanoseconds limit, const std::atomic<std::uint64_t>& value,
                    std::uint64_t old) {
  constexpr unsigned kLooksBetweenClocks = 8;
  const auto end = std::chrono::steady_clock::now() + limit;
  do {
    for (unsigned look = 0; look < kLooksBetweenClocks; ++look) {
      if (value.load(std::memory_order_relaxed) != old) {
        return true;
      }
      relax();
    }
  } while (std::chrono::steady_clock::now() < end);
  return false;
}

/// Yielding now and then lets others use a shared core.
void await_change(const std::atomic<std::uint64_t>& value, std::uint64_t old) {
  for (auto waited = 0us; waited < kTimeBeforeSleeping; waited += kTimeBeforeStealing) {
    std::this_thread::yield();
    if (changes_within(kTimeBeforeStealing, value, old)) {
      return;
    }
  }
  value.wait(old);
}

}  // namespace

WorkerPool::WorkerPool(std::uint32_t groups, std::uint32_t stages, Job job)
    : stages_(stages), job_(std::move(job)), claims_(groups), unfinished_(groups) {}

WorkerPool::~WorkerPool() {
  threads_ = 0;
  threads_.notify_all();
  step_ += stages_ + 1;
  step_.notify_all();
  for (std::thread& worker : workers_) {
    worker.join();
  }
}

void WorkerPool::run_round(std::uint32_t threads) {
  if (threads_ != threads) {
    threads_ = threads;
    threads_.notify_all();
  }
  // A thread starts with the first round that needs it, so that a small run never pays for it.
  for (auto home = static_cast<std::uint32_t>(workers_.size() + 1); home < threads; ++home) {
    workers_.emplace_back([this, home] { work(home); });
  }
  Step step = ++step_;
  step_.notify_all();
  for (; !is_rest(step); step = step_) {
    take_part(0, threads, step);
  }
}

void WorkerPool::work(std::uint32_t home) {
  use_huge_pages_in_thread();
  while (true) {
    const Step step = step_;
    const std::uint32_t threads = threads_;
    if (threads == 0) {
      return;
    }
    if (home >= threads) {
      threads_.wait(threads);
    } else if (is_rest(step)) {
      await_change(step_, step);
    } else {
      take_part(home, threads, step);
    }
  }
}

/// Returns once the step is over.
void WorkerPool::take_part(std::uint32_t home, std::uint32_t threads, Step step) {
  const auto groups = static_cast<std::uint32_t>(claims_.size());
  for (std::uint32_t group = home; group < groups; group += threads) {
    try_job(group, step);
  }
  if (changes_within(kTimeBeforeStealing, step_, step)) {
    return;
  }
  for (std::uint32_t offset = 1; offset < groups; ++offset) {
    try_job((home + groups - offset) % groups, step);
  }
  await_change(step_, step);
}

/// Runs the group's job, unless another thread has started it.
void WorkerPool::try_job(std::uint32_t group, Step step) {
  std::atomic<Step>& claim = claims_[group].step;
  Step last = claim.load(std::memory_order_relaxed);
  if (last >= step || !claim.compare_exchange_strong(last, step)) {
    return;
  }
  job_(group, static_cast<std::uint32_t>(step % (stages_ + 1)) - 1);
  if (--unfinished_ == 0) {
    unfinished_.store(static_cast<std::uint32_t>(claims_.size()), std::memory_order_relaxed);
    ++step_;
    step_.notify_all();
  }
}

}  // namespace gpusim
