#include "device/sampling/unwarmed_launches.hpp"

#include <algorithm>
#include <utility>

namespace gpusim {
namespace {

constexpr std::size_t kMostLaunches = 256;

}  // namespace

void UnwarmedLaunches::add(Survey survey) {
  survey.counters = {};
  double lines = 0;
  for (const Stretch& stretch : survey.stretches) {
    lines += static_cast<double>(stretch.lines_brought);
  }
  // This one leaves all that an earlier launch on the same data did.
  const auto same = std::ranges::find(
      launches_, survey.placement, [](const Unwarmed& launch) { return launch.survey.placement; });
  if (same != launches_.end()) {
    lines = std::max(lines, same->lines);
    lines_ -= same->lines;
    launches_.erase(same);
  }
  launches_.push_back({std::move(survey), lines});
  lines_ += lines;
  while (lines_ - launches_.front().lines >= lines_to_warm(gpu_) ||
         launches_.size() > kMostLaunches) {
    lines_ -= launches_.front().lines;
    launches_.pop_front();
  }
}

void UnwarmedLaunches::warm_for(const SampledMachine& machine, LaunchId launch) {
  const auto earlier_launch = static_cast<LaunchId>((launch - 1) & kLaunchMask);
  for (const auto& [survey, lines] : launches_) {
    lines_ -= lines;
    Replay replay(survey.kernel, gpu_, machine.warmer(launch, earlier_launch));
    warm_with_blocks(replay, survey, 0, survey.kernel.block_count(), lines_to_warm(gpu_) - lines_);
  }
  clear();
}

void UnwarmedLaunches::clear() {
  launches_.clear();
  lines_ = 0;
}

}  // namespace gpusim
