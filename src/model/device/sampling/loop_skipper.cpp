#include "device/sampling/loop_skipper.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "device/sampling/shrinkage.hpp"

namespace gpusim {
namespace {

constexpr double kShortestWarp = 500;
/// In lengths of the measured window: what a warp has left after a skip, and the least skip.
constexpr double kRoomToLand = 0.5;
constexpr double kLeastSkip = 1;

bool is_same_warp(const Sm::RunningWarp& one, const Sm::RunningWarp& other) {
  return one.block == other.block && one.stream == other.stream;
}

/// Scattered accesses hit more and more often until the L2 is full, too slowly to show as drift.
bool l2_is_filling(const SteadyRate& rate, const Figures& totals, const GpuConfig& gpu) {
  constexpr double kFewMisses = 0.02;
  const double misses = count_in(rate.per_instruction, MachineCount::DramReadBytes);
  return misses > kFewMisses * count_in(rate.per_instruction, MachineCount::CrossbarReplyBytes) &&
         count_in(totals, MachineCount::DramReadBytes) -
                 misses * rate.cycles / cycles_in(rate.per_instruction) <
             static_cast<double>(gpu.l2.size);
}

}  // namespace

LoopSkipper::LoopSkipper(const GpuConfig& gpu, const Survey& survey)
    : survey_(survey),
      scout_(survey.kernel),
      steady_(gpu, survey.demands[Demand::TensorCycles] / survey.demands[Demand::Instructions]) {}

bool LoopSkipper::suits(const Survey& survey, const Launch& launch) {
  const auto is_long = [](const Stretch& stretch) { return stretch.longest_warp >= kShortestWarp; };
  const auto is_partial_barrier = [](const Decoded& decoded) {
    return decoded.route == Route::Barrier &&
           (!decoded.barrier.waits || decoded.barrier.threads != 0);
  };
  return !launch.is_async && std::ranges::any_of(survey.stretches, is_long) &&
         std::ranges::none_of(launch.code.instructions(), is_partial_barrier);
}

void LoopSkipper::restart(double cycle) {
  marks_.clear();
  steady_.restart(cycle);
}

std::optional<Skip> LoopSkipper::end_window(const Moment& now) {
  if (!steady_.is_due(now.cycle)) {
    return std::nullopt;
  }
  const std::vector<Sm::RunningWarp> before =
      std::exchange(warps_, now.machine.running_warps(now.launch));
  if (warps_.empty() || (!before.empty() && !std::ranges::equal(warps_, before, is_same_warp))) {
    restart(now.cycle);
    return std::nullopt;
  }
  steady_.mark(now.totals());
  Positions& positions = marks_.emplace_back();
  for (const Sm::RunningWarp& warp : warps_) {
    positions.push_back(warp.stream->position());
  }
  std::optional<SteadyRate> rate =
      now.cycle < next_try_ ? std::nullopt
                            : steady_.find(now.tolerance, [](std::size_t) { return true; });
  if (rate) {
    was_steady_ = true;
    if (const std::optional<Positions> landings = plan(*rate, now)) {
      return skip(now, std::move(*rate), *landings);
    }
    next_try_ = now.cycle + rate->cycles;
  }
  if (marks_.size() > SteadyState::kMostMarks) {
    steady_.thin();
    keep_every_second(marks_);
  }
  return std::nullopt;
}

LoopScout::Place LoopSkipper::place_of(std::size_t warp) const {
  return {warps_[warp].block, warps_[warp].index_in_block, marks_.back()[warp]};
}

/// How many instructions each warp is expected to execute in another such window.
std::vector<double> LoopSkipper::paces(std::size_t first_mark) const {
  const Positions& first = marks_[first_mark];
  const Positions& middle = marks_[(first_mark + marks_.size() - 1) / 2];
  std::vector<Halves> measured;
  std::vector<std::size_t> sms;
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    measured.push_back({static_cast<double>(middle[warp] - first[warp]),
                        static_cast<double>(marks_.back()[warp] - middle[warp])});
    sms.push_back(warps_[warp].sm);
  }
  return shrink_within_groups(measured, sms);
}

std::optional<LoopSkipper::Positions> LoopSkipper::plan(const SteadyRate& rate, const Moment& now) {
  const std::vector<double> pace = paces(rate.first_mark);
  // The fastest warp is likely to end first, and then no other needs to be read further.
  std::vector<std::size_t> order(warps_.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t warp) { return pace[warp]; });
  double windows = survey_.demands[Demand::Instructions];
  for (const std::size_t warp : order) {
    if (pace[warp] <= 0 || windows < kLeastSkip + kRoomToLand) {
      break;
    }
    const LoopScout::Place place = place_of(warp);
    const std::uint64_t limit = place.position + std::llround(std::ceil(windows * pace[warp]));
    const std::uint64_t horizon = scout_.horizon(place, marks_[rate.first_mark][warp], limit);
    windows = std::min(windows, static_cast<double>(horizon - place.position) / pace[warp]);
  }
  if (windows < kLeastSkip + kRoomToLand ||
      (scout_.saw_scattered_access() && l2_is_filling(rate, now.totals(), now.machine.gpu))) {
    return std::nullopt;
  }
  return land(pace, windows - kRoomToLand);
}

std::optional<LoopSkipper::Positions> LoopSkipper::land(std::span<const double> paces,
                                                        double windows) {
  std::vector<LoopScout::Landing> landings;
  std::map<std::uint64_t, std::vector<std::size_t>> blocks;
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    const LoopScout::Place place = place_of(warp);
    const auto after = [&](double count) {
      return place.position + static_cast<std::uint64_t>(count * paces[warp]);
    };
    const auto landing =
        scout_.landing_from(place, after(windows), after(windows + kRoomToLand) + 1);
    if (!landing) {
      return std::nullopt;
    }
    landings.push_back(*landing);
    blocks[place.block].push_back(warp);
  }
  for (const auto& [block, warps] : blocks) {
    if (!align_at_barriers(warps, landings)) {
      return std::nullopt;
    }
  }
  Positions positions;
  std::ranges::transform(landings, std::back_inserter(positions), &LoopScout::Landing::position);
  return positions;
}

/// All warps of a block must skip the same number of barriers.
bool LoopSkipper::align_at_barriers(std::span<const std::size_t> block,
                                    std::vector<LoopScout::Landing>& landings) {
  std::uint64_t barriers = std::numeric_limits<std::uint64_t>::max();
  for (const std::size_t warp : block) {
    barriers = std::min(barriers, landings[warp].barriers);
  }
  return std::ranges::all_of(block, [&](std::size_t warp) {
    const std::optional<LoopScout::Landing> landing =
        landings[warp].barriers == barriers ? landings[warp]
                                            : scout_.landing_after(place_of(warp), barriers);
    landings[warp] = landing.value_or(landings[warp]);
    return landing.has_value();
  });
}

Skip LoopSkipper::skip(const Moment& now, SteadyRate rate, const Positions& landings) {
  const SampledMachine& machine = now.machine;
  Skip skip{.rate = std::move(rate)};
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    skip.instructions += static_cast<double>(landings[warp] - marks_.back()[warp]);
  }
  // What neither reads DRAM nor dirties a line leaves the L2 as it is.
  const Figures& each = skip.rate.per_instruction;
  const double bytes_brought =
      skip.instructions *
      (count_in(each, MachineCount::DramReadBytes) + count_in(each, MachineCount::L2WrittenBytes) -
       count_in(each, MachineCount::L2OverwrittenBytes));
  const double warmed =
      bytes_brought <= 0 ? 0
                         : std::min(1.0, lines_to_warm(machine.gpu) * kLineBytes / bytes_brought);
  std::vector<Replay::Leg> legs;
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    const auto length = static_cast<double>(landings[warp] - marks_.back()[warp]);
    legs.push_back({warps_[warp].stream,
                    landings[warp] - static_cast<std::uint64_t>(warmed * length), landings[warp],
                    warps_[warp].sm});
  }
  skip.dirty_bytes_added = -static_cast<double>(machine.memory.dirty_bytes());
  Replay(survey_.kernel, machine.gpu, machine.warmer(now.launch, now.launch)).run(legs);
  skip.dirty_bytes_added += static_cast<double>(machine.memory.dirty_bytes());
  restart(now.cycle + cycles_in(each) * skip.instructions);
  return skip;
}

}  // namespace gpusim
