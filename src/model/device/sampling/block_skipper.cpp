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

constexpr std::size_t kLeapsInLaunch = 3;

Demands mean_of(Demands sum, std::size_t count) {
  for (double& demand : sum.values) {
    demand /= static_cast<double>(count);
  }
  return sum;
}

/// The greatest difference in any demand, as a share.
double mismatch_of(const Demands& measured, const Demands& other, bool with_cache) {
  // Traffic that is a small part of all accesses matters less than its own share would say.
  constexpr double kLeastShareOfSectors = 0.05;
  double worst = 0;
  for (const Demand demand : enum_values<Demand>()) {
    const bool is_traffic = demand == Demand::WrittenSectors || depends_on_cache(demand);
    const double least = is_traffic ? kLeastShareOfSectors * measured[Demand::Sectors] : 0;
    if (demand != Demand::Footprint && (with_cache || !depends_on_cache(demand))) {
      worst = std::max(worst, std::abs(other[demand] - measured[demand]) /
                                  std::max({measured[demand], other[demand], least, 1.0}));
    }
  }
  return worst;
}

/// Long blocks that share data through the L2 start in step, and take more waves to fall out of
/// step than are simulated. Their traffic changes then, which matters as far as DRAM is busy.
double doubt_of_sharing(const SteadyRate& rate, const Survey& survey, const GpuConfig& gpu) {
  using enum MachineCount;
  constexpr double kLongWave = 20'000;
  constexpr double kDoubt = 0.1;
  const Figures& each = rate.per_instruction;
  const double wave_cycles = cycles_in(each) * survey.demands[Demand::Instructions] *
                             static_cast<double>(survey.wave_blocks) /
                             static_cast<double>(survey.kernel.block_count());
  const double read = count_in(each, DramReadBytes);
  const double replied = count_in(each, CrossbarReplyBytes);
  if (wave_cycles < kLongWave || read >= replied) {
    return 0;
  }
  const double peak = peak_dram_bytes_per_cycle(gpu) * cycles_in(each);
  return kDoubt * (1 - read / replied) * read / peak;
}

}  // namespace

BlockSkipper::BlockSkipper(const GpuConfig& gpu, const Survey& survey)
    : survey_(survey), steady_(gpu, survey) {}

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

  if (std::optional<Skip> made = skip_if_steady(now)) {
    return made;
  }
  if (std::optional<Skip> made = now.last_rate == nullptr ? leap_if_unsettled(now) : std::nullopt) {
    return made;
  }
  if (marks_.size() > SteadyState::kMostMarks) {
    steady_.thin();
    keep_every_second(marks_);
  }
  return std::nullopt;
}

/// A block that has outlasted the window would run beside the skipped work, and not after it.
bool BlockSkipper::holds_a_lifetime(std::size_t first_mark) const {
  return marks_.back().oldest >= marks_[first_mark].stretch;
}

std::optional<Skip> BlockSkipper::skip_if_steady(const Moment& now) {
  Reach reach;
  std::optional<SteadyRate> rate = steady_.find(now.tolerance, [&](std::size_t first) {
    was_steady_ = was_steady_ || holds_a_lifetime(first);
    reach = holds_a_lifetime(first) ? reach_from(first, Compared::All) : Reach{};
    return 2 * reach.stretches >= stretch_ - marks_[first].stretch;
  });
  if (!rate) {
    return std::nullopt;
  }
  const auto window = static_cast<double>(stretch_ - marks_[rate->first_mark].stretch);
  const auto trusted = static_cast<std::size_t>(
      std::ceil(window * unconfirmed_reach(static_cast<double>(reach.stretches) / window)));
  const bool leaps = now.has_changed_to(rate->per_instruction) && trusted < reach.stretches;
  reach.stretches = leaps ? trusted : reach.stretches;
  Skip made = skip(now, std::move(*rate), reach);
  made.is_leap = leaps;
  return made;
}

/// Leaps to where the L2 has turned over and the clock has settled, if the blocks stay alike for
/// much longer than that, and the caches or the clock will be different there.
std::optional<Skip> BlockSkipper::leap_if_unsettled(const Moment& now) {
  std::optional<SteadyRate> rate =
      steady_.find_rough([this](std::size_t first) { return holds_a_lifetime(first); });
  if (!rate) {
    return std::nullopt;
  }
  const Reach alike = reach_from(rate->first_mark, Compared::ButForCache);
  const double settling = steady_.cycles_to_settle(cycles_in(rate->per_instruction));
  const bool cache_changes =
      2 * reach_from(rate->first_mark, Compared::All).stretches < alike.stretches;
  double lines = cache_changes ? lines_to_warm(now.machine.gpu) : 0;
  double cycles = settling - now.cycle;
  std::size_t end = 0;
  for (; end < survey_.stretches.size() && (lines > 0 || cycles > 0); ++end) {
    const Stretch& stretch = survey_.stretches[end];
    lines -= lines_standing_for(stretch);
    cycles -= end < stretch_
                  ? 0
                  : stretch.demands[Demand::Instructions] * cycles_in(rate->per_instruction);
  }
  if (end <= stretch_ || kLeapsInLaunch * (end - stretch_) > alike.stretches) {
    return std::nullopt;
  }
  Skip made = skip(now, std::move(*rate), {end - stretch_, alike.mismatch});
  made.is_leap = true;
  return made;
}

/// How many of the next stretches are like those of the window. The last few of them are left to be
/// simulated, as many as a block lives for, since they run beside whatever comes next.
BlockSkipper::Reach BlockSkipper::reach_from(std::size_t first_mark, Compared compared) const {
  const std::vector<Stretch>& stretches = survey_.stretches;
  const std::size_t first = marks_[first_mark].stretch;
  const std::size_t present = marks_.back().stretch;
  Demands measured;
  double longest_warp = 0;
  for (const Stretch& stretch : std::span(stretches).subspan(first, present - first)) {
    measured += stretch.demands;
    longest_warp = std::max(longest_warp, stretch.longest_warp);
  }
  const auto mismatch_with = [&](const Demands& sum, std::size_t count) {
    return mismatch_of(mean_of(measured, present - first), mean_of(sum, count),
                       compared == Compared::All);
  };
  std::size_t end = present;
  while (end < stretches.size() && stretches[end].longest_warp <= kLongerWarp * longest_warp &&
         mismatch_with(stretches[end].demands, 1) <= kStretchTolerance) {
    ++end;
  }
  const std::size_t lifetime = std::max<std::size_t>(1, present - marks_.back().oldest);
  Reach reach;
  Demands skipped;
  for (std::size_t taken = 1; present + taken + lifetime <= end; ++taken) {
    skipped += stretches[present + taken - 1].demands;
    const double mismatch = mismatch_with(skipped, taken);
    reach = mismatch <= kMeanTolerance ? Reach{taken, mismatch} : reach;
  }
  return reach;
}

Skip BlockSkipper::skip(const Moment& now, SteadyRate rate, const Reach& reach) {
  const SampledMachine& machine = now.machine;
  const double doubt = reach.mismatch + doubt_of_sharing(rate, survey_, machine.gpu);
  Skip skip{.rate = std::move(rate), .doubt = doubt};
  for (const Stretch& stretch : std::span(survey_.stretches).subspan(stretch_, reach.stretches)) {
    skip.instructions += stretch.demands[Demand::Instructions];
  }
  const std::uint64_t blocks = reach.stretches * survey_.stretch_blocks;
  const std::uint64_t end = machine.block_scheduler.skip_blocks(now.launch, blocks);
  skip.dirty_bytes_added = now.warm(survey_, [&](Replay& replay) {
    warm_with_blocks(replay, survey_, end - blocks, end, lines_to_warm(machine.gpu));
  });

  stretch_ += reach.stretches;
  marks_.clear();
  steady_.restart(now.cycle + cycles_in(skip.rate.per_instruction) * skip.instructions);
  return skip;
}

}  // namespace gpusim
