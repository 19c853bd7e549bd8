#include "render/long_run.hpp"

#include <fmt/core.h>

#include <utility>

#include "render/figures.hpp"

namespace gpusim {

std::optional<std::string> LongRunNotice::update(std::uint64_t done, std::uint64_t total,
                                                 Clock::time_point now) {
  // Kernels differ in speed, so the rate is trusted early only if it is of much of the work.
  constexpr double kLeastSeconds = 2;
  constexpr double kMostSeconds = 6;
  constexpr std::uint64_t kPartsOfWork = 10;
  constexpr double kLongSeconds = 10;
  if (is_said_) {
    return std::nullopt;
  }
  // The rate is measured from the first instruction, and afresh when another batch begins.
  if (const std::uint64_t before = std::exchange(last_done_, done);
      !first_ || done < before || before == 0) {
    first_ = {done, now};
  }
  const double elapsed = std::chrono::duration<double>(now - first_->time).count();
  const double needed = done - first_->done >= total / kPartsOfWork ? kLeastSeconds : kMostSeconds;
  if (elapsed < needed || done == first_->done || done >= total) {
    return std::nullopt;
  }
  const double left =
      elapsed * static_cast<double>(total - done) / static_cast<double>(done - first_->done);
  is_said_ = left >= kLongSeconds;
  if (!is_said_) {
    return std::nullopt;
  }
  return fmt::format(
      "about {} to go at this rate; --sample simulates a part and estimates the rest",
      format_wait(left));
}

}  // namespace gpusim
