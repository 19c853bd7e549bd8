#include "device/sampling/block_skipper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpusim {
namespace {

/// How far one stretch, and the mean of all that are skipped, may be from the mean of those that
/// were measured.
constexpr double kStretchTolerance = 0.25;
constexpr double kMeanTolerance = 0.015;
/// A much longer warp than any measured may outlast its neighbours, and decide when the kernel
/// ends.
constexpr double kLongerWarp = 1.5;

/// The greatest difference between the means of two sums of so many stretches, as a share.
double mismatch_of(const Demands& measured, double measured_count, const Demands& other,
                   double other_count) {
  // Traffic that is a small part of all accesses matters less than its own share would say.
  constexpr double kLeastShareOfSectors = 0.05;
  double worst = 0;
  for (const Demand demand : enum_values<Demand>()) {
    const double expected = measured[demand] / measured_count;
    const double found = other[demand] / other_count;
    const double least = demand >= Demand::WrittenSectors && demand != Demand::Wavefronts
                             ? kLeastShareOfSectors * measured[Demand::Sectors] / measured_count
                             : 1;
    if (demand != Demand::Footprint && found != expected) {
      worst = std::max(worst, std::abs(found - expected) / std::max({expected, found, least}));
    }
  }
  return worst;
}

}  // namespace

BlockSkipper::BlockSkipper(const GpuConfig& gpu, const Survey& survey)
    : survey_(survey),
      steady_(gpu, survey.demands[Demand::TensorCycles] / survey.demands[Demand::Instructions]) {}

std::optional<Skip> BlockSkipper::end_window(const Moment& now) {
  const std::optional<std::uint64_t> next = now.machine.block_scheduler.next_block(now.launch);
  if (!next || *next == 0) {
    return std::nullopt;
  }
  const std::size_t stretch = (*next - 1) / survey_.stretch_blocks;
  if (stretch == std::exchange(stretch_, stretch) || !steady_.is_due(now.cycle)) {
    return std::nullopt;
  }
  std::uint64_t oldest = *next - 1;
  for (const Sm::RunningWarp& warp : now.machine.running_warps(now.launch)) {
    oldest = std::min(oldest, warp.block);
  }
  steady_.mark(now.totals());
  marks_.push_back({stretch, oldest / survey_.stretch_blocks});

  Reach reach;
  std::optional<SteadyRate> rate = steady_.find(now.tolerance, [&](std::size_t first) {
    // A block that has outlasted the window would run beside the skipped work, and not after it.
    if (marks_.back().oldest < marks_[first].stretch) {
      return false;
    }
    was_steady_ = true;
    reach = reach_from(first);
    return 2 * reach.stretches >= stretch - marks_[first].stretch;
  });
  if (rate) {
    return skip(now, std::move(*rate), reach);
  }
  if (marks_.size() > SteadyState::kMostMarks) {
    steady_.thin();
    keep_every_second(marks_);
  }
  return std::nullopt;
}

/// How many of the next stretches are like those of the window. The last few of them are left to be
/// simulated, as many as a block lives for, since they run beside whatever comes next.
BlockSkipper::Reach BlockSkipper::reach_from(std::size_t first_mark) const {
  const std::vector<Stretch>& stretches = survey_.stretches;
  const std::size_t first = marks_[first_mark].stretch;
  const std::size_t present = marks_.back().stretch;
  const auto count = static_cast<double>(present - first);
  Demands measured;
  double longest_warp = 0;
  for (const Stretch& stretch : std::span(stretches).subspan(first, present - first)) {
    measured += stretch.demands;
    longest_warp = std::max(longest_warp, stretch.longest_warp);
  }
  std::size_t end = present;
  while (end < stretches.size() && stretches[end].longest_warp <= kLongerWarp * longest_warp &&
         mismatch_of(measured, count, stretches[end].demands, 1) <= kStretchTolerance) {
    ++end;
  }
  const std::size_t lifetime = std::max<std::size_t>(1, present - marks_.back().oldest);
  Reach reach;
  Demands skipped;
  for (std::size_t taken = 1; present + taken + lifetime <= end; ++taken) {
    skipped += stretches[present + taken - 1].demands;
    const double mismatch = mismatch_of(measured, count, skipped, static_cast<double>(taken));
    reach = mismatch <= kMeanTolerance ? Reach{taken, mismatch} : reach;
  }
  return reach;
}

Skip BlockSkipper::skip(const Moment& now, SteadyRate rate, const Reach& reach) {
  const SampledMachine& machine = now.machine;
  Skip skip{.rate = std::move(rate), .mismatch = reach.mismatch};
  for (const Stretch& stretch : std::span(survey_.stretches).subspan(stretch_, reach.stretches)) {
    skip.instructions += stretch.demands[Demand::Instructions];
  }
  const std::uint64_t blocks = reach.stretches * survey_.stretch_blocks;
  const std::uint64_t end = machine.block_scheduler.skip_blocks(now.launch, blocks);
  Replay replay(survey_.kernel, machine.gpu, machine.warmer(now.launch, now.launch));
  skip.dirty_bytes_added = -static_cast<double>(machine.memory.dirty_bytes());
  warm_with_blocks(replay, survey_, end - blocks, end, lines_to_warm(machine.gpu));
  skip.dirty_bytes_added += static_cast<double>(machine.memory.dirty_bytes());

  stretch_ += reach.stretches;
  marks_.clear();
  steady_.restart(now.cycle + cycles_in(skip.rate.per_instruction) * skip.instructions);
  return skip;
}

}  // namespace gpusim
