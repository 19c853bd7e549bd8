#pragma once

#include <chrono>
#include <iosfwd>

#include "gpusim/terminal.hpp"
#include "gpusim/trace_program.hpp"

namespace gpusim::cli {

/// A progress bar that shares the terminal with a running program. It is drawn after whatever the
/// program has printed on the current line, leaves the cursor there, and is erased before the
/// program goes on.
class ProgramProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  /// Draws nothing if `terminal` is null.
  ProgramProgressBar(std::ostream* terminal, Style style, Clock::time_point start = Clock::now());
  ProgramProgressBar(const ProgramProgressBar&) = delete;
  ProgramProgressBar& operator=(const ProgramProgressBar&) = delete;
  ~ProgramProgressBar() { clear(); }

  void update(const ProgramProgress& progress, Clock::time_point now = Clock::now());
  void clear();

 private:
  void draw(const std::string& text);

  std::ostream* terminal_;
  Style style_;
  Clock::time_point next_drawing_;
  bool visible_ = false;
};

}  // namespace gpusim::cli
