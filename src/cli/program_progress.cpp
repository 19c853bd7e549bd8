#include "cli/program_progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/text.hpp"

namespace gpusim::cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart{500};
constexpr std::chrono::milliseconds kTimeBetweenBars{50};
constexpr std::size_t kProgramBarWidth = 20;
constexpr std::string_view kEraseRestOfLine = "\x1b[K";
/// With wrapping off, a line that is too long cannot scroll the screen under the saved cursor.
constexpr std::string_view kSaveCursor =
    "\x1b"
    "7\x1b[?7l";
constexpr std::string_view kRestoreCursor =
    "\x1b[?7h\x1b"
    "8";

}  // namespace

ProgramProgressBar::ProgramProgressBar(std::ostream* terminal, Style style, Clock::time_point start)
    : terminal_(terminal), style_(style), next_drawing_(start + kQuietStart) {}

void ProgramProgressBar::update(const ProgramProgress& progress, Clock::time_point now) {
  using Stage = ProgramProgress::Stage;
  if (progress.stage == Stage::Host) {
    clear();
  } else if (progress.stage == Stage::Building) {
    draw("Building...");
  } else if (now >= next_drawing_ && progress.total != 0) {
    next_drawing_ = now + kTimeBetweenBars;
    const double percent = 100 * std::min(1.0, static_cast<double>(progress.done) /
                                                   static_cast<double>(progress.total));
    const bool is_kernel = progress.stage == Stage::Kernel;
    draw(fmt::format(
        "{} {} {:3.0f}%{}", is_kernel ? "Executing" : "Simulating",
        style_.bar(percent, kProgramBarWidth), std::floor(percent),
        is_kernel ? fmt::format("  launch {}, {}", progress.launch, printable(progress.kernel))
                  : ""));
  }
}

void ProgramProgressBar::draw(const std::string& text) {
  if (terminal_ != nullptr) {
    *terminal_ << fmt::format("{}{}{}{}", kEraseRestOfLine, kSaveCursor, text, kRestoreCursor)
               << std::flush;
    visible_ = true;
  }
}

void ProgramProgressBar::clear() {
  if (visible_) {
    *terminal_ << kEraseRestOfLine << std::flush;
    visible_ = false;
  }
}

}  // namespace gpusim::cli
