#pragma once

#include <chrono>
#include <iosfwd>

#include "gpusim/terminal.hpp"

namespace gpusim {

/// One line on a terminal, redrawn in place, with the time left. Quick work never shows it.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  /// Draws nothing if `terminal` is null.
  ProgressBar(std::ostream* terminal, Style style, Clock::time_point start = Clock::now());
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void update(std::uint64_t done, std::uint64_t total, Clock::time_point now = Clock::now());
  /// Erases the bar, so that other output can be written. The next update draws it again.
  void clear();

 private:
  std::ostream* terminal_;
  Style style_;
  Clock::time_point start_;
  Clock::time_point next_drawing_;
  bool visible_ = false;
};

}  // namespace gpusim
