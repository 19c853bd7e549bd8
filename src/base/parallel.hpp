#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <vector>

#include "base/host_memory.hpp"

namespace gpusim {

/// Calls `task` for each index below `count`, starting them in order on up to `threads` threads, of
/// which the caller's is one. Once a task throws no other is started, and the exception is rethrown
/// when those that are running have ended.
inline void parallel_for(std::size_t count, unsigned threads,
                         const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        task(index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(count, threads)) {
    others.push_back(std::async(std::launch::async, [&work] {
      use_huge_pages_in_thread();
      work();
    }));
  }
  work();
  for (std::future<void>& other : others) {
    other.get();
  }
}

}  // namespace gpusim
