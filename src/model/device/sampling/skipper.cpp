#include "device/sampling/skipper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpusim {

std::vector<Sm::RunningWarp> SampledMachine::running_warps(LaunchId launch) const {
  std::vector<Sm::RunningWarp> warps;
  for (Sm* sm : sms) {
    sm->list_running_warps(launch, warps);
  }
  return warps;
}

Replay::Sink SampledMachine::warmer(LaunchId running, LaunchId user) const {
  return [&warmed = memory, running, user](std::span<Request> requests) {
    for (Request& request : requests) {
      request.launch = running & kLaunchMask;
    }
    warmed.warm(requests, user);
  };
}

bool Moment::has_changed_to(const Figures& rate) const {
  using enum MachineCount;
  constexpr double kTolerance = 0.04;
  constexpr double kToleranceWithWrites = 0.15;
  if (last_rate == nullptr) {
    return false;
  }
  const auto traffic_in = [](const Figures& figures) {
    return count_in(figures, DramReadBytes) + count_in(figures, DramWriteBytes);
  };
  const double slowing = cycles_in(rate) / cycles_in(*last_rate);
  const double more_writes = count_in(rate, DramWriteBytes) - count_in(*last_rate, DramWriteBytes);
  const double by_writes = 1 + more_writes / std::max(traffic_in(*last_rate), 1e-9);
  return std::abs(slowing - 1) > kTolerance &&
         (std::abs(by_writes - 1) < kTolerance ||
          std::abs(slowing / by_writes - 1) > kToleranceWithWrites);
}

double Moment::warm(const Survey& survey, const std::function<void(Replay&)>& run) const {
  const auto before = static_cast<double>(machine.memory.dirty_bytes());
  Replay replay(survey.kernel, machine.gpu, machine.warmer(launch, launch));
  run(replay);
  return static_cast<double>(machine.memory.dirty_bytes()) - before;
}

double unconfirmed_reach(double windows_left) {
  constexpr double kAlwaysTrusted = 10;
  return std::max(kLeapShare * windows_left, std::min(windows_left, kAlwaysTrusted));
}

double lines_to_warm(const GpuConfig& gpu) {
  return kWarmedCapacities * static_cast<double>(gpu.l2.size) / kLineBytes;
}

double lines_standing_for(const Stretch& stretch) {
  constexpr double kMostTouchesPerLine = 16;
  return std::max(static_cast<double>(stretch.lines_brought),
                  stretch.demands[Demand::Lines] / kMostTouchesPerLine);
}

void warm_with_blocks(Replay& replay, const Survey& survey, std::uint64_t first_block,
                      std::uint64_t end_block, double lines) {
  const auto stretch_of = [&survey](std::uint64_t block) -> const Stretch& {
    return survey.stretches[block / survey.stretch_blocks];
  };
  const auto wave_before = [&](std::uint64_t end) {
    return std::max(first_block, (end - 1) / survey.wave_blocks * survey.wave_blocks);
  };
  std::uint64_t start = end_block;
  double unneeded = 0;  // The share of the first wave.
  while (start > first_block && lines > 0) {
    const Stretch& stretch = stretch_of(start - 1);
    const std::uint64_t first_of_stretch =
        (start - 1) / survey.stretch_blocks * survey.stretch_blocks;
    const auto blocks = static_cast<double>(
        std::min(survey.stretch_blocks, survey.kernel.block_count() - first_of_stretch));
    const double of_wave =
        lines_standing_for(stretch) * static_cast<double>(start - wave_before(start)) / blocks;
    unneeded = of_wave > lines ? 1 - lines / of_wave : 0;
    lines -= of_wave;
    start = wave_before(start);
  }
  while (start < end_block) {
    const std::uint64_t end =
        std::min(end_block, (start / survey.wave_blocks + 1) * survey.wave_blocks);
    const double longest = stretch_of(start).longest_warp;
    replay.run_wave(start, end, static_cast<std::uint64_t>(std::exchange(unneeded, 0) * longest),
                    static_cast<std::uint64_t>(longest));
    start = end;
  }
}

}  // namespace gpusim
