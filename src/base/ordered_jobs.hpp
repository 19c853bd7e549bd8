#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// Runs jobs on other threads, starting them in the order in which they were added, and gives their
/// results back in that order. One thread adds and takes, and bounds memory by how far it runs
/// ahead. The destructor drops the jobs that have not started, and waits for those that have.
template <typename Result>
class OrderedJobs {
 public:
  explicit OrderedJobs(unsigned threads) : most_threads_(threads) {}
  OrderedJobs(const OrderedJobs&) = delete;
  OrderedJobs& operator=(const OrderedJobs&) = delete;
  ~OrderedJobs() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) {
      thread.join();
    }
  }

  /// `job` is called with the number of its thread, from 0, for any state that a thread keeps.
  template <typename Job>
  void add(Job job) {
    {
      const std::scoped_lock lock(mutex_);
      results_.push_back(unstarted_.emplace_back(std::move(job)).get_future());
    }
    changed_.notify_one();
    if (const auto count = static_cast<unsigned>(threads_.size()); count < most_threads_) {
      threads_.emplace_back([this, count] { work(count); });
    }
  }

  /// The jobs that have been added and not taken.
  std::size_t size() const { return results_.size(); }
  /// Waits for the first of those, but no longer than `limit`.
  bool ready_within(std::chrono::milliseconds limit) const {
    return results_.front().wait_for(limit) == std::future_status::ready;
  }
  /// Waits for the first of those, and returns or throws what it did.
  Result take() {
    std::future<Result> first = std::move(results_.front());
    results_.pop_front();
    return first.get();
  }

 private:
  using Task = std::packaged_task<Result(unsigned)>;

  void work(unsigned thread) {
    use_huge_pages_in_thread();
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return stopping_ || !unstarted_.empty(); });
      if (stopping_) {
        return;
      }
      Task task = std::move(unstarted_.front());
      unstarted_.pop_front();
      lock.unlock();
      task(thread);
    }
  }

  const unsigned most_threads_;
  std::deque<std::future<Result>> results_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> unstarted_;
  bool stopping_ = false;
};

}  // namespace gpusim
