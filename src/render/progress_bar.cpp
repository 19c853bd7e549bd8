#include "render/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "render/figures.hpp"

namespace gpusim {
namespace {

constexpr std::chrono::milliseconds kFirstDelay{500};
constexpr std::chrono::milliseconds kInterval{100};
constexpr std::size_t kBarWidth = 30;
constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(std::ostream* terminal, Style style, Clock::time_point start)
    : terminal_(terminal), style_(style), start_(start), next_drawing_(start + kFirstDelay) {}

void ProgressBar::update(std::uint64_t done, std::uint64_t total, Clock::time_point now) {
  if (terminal_ == nullptr || now < next_drawing_ || total == 0) {
    return;
  }
  next_drawing_ = now + kInterval;
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const std::string left = done > 0 ? format_wait(elapsed / share - elapsed) + " left" : "";
  *terminal_ << fmt::format("{}Simulating {} {:3.0f}%  {}", kEraseLine,
                            style_.bar(100 * share, kBarWidth), std::floor(100 * share), left)
             << std::flush;
  visible_ = true;
}

void ProgressBar::clear() {
  if (visible_) {
    *terminal_ << kEraseLine << std::flush;
    visible_ = false;
  }
}

}  // namespace gpusim
