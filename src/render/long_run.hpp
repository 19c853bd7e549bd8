#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gpusim {

/// Watches an exact simulation's progress, and says once that it will be long.
class LongRunNotice {
 public:
  using Clock = std::chrono::steady_clock;

  /// The line to show, if now is the time for it.
  std::optional<std::string> update(std::uint64_t done, std::uint64_t total,
                                    Clock::time_point now = Clock::now());

 private:
  struct Reading {
    std::uint64_t done = 0;
    Clock::time_point time;
  };

  std::optional<Reading> first_;
  std::uint64_t last_done_ = 0;
  bool is_said_ = false;
};

}  // namespace gpusim
