#include "device/sampling/loop_skipper.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gpusim {
namespace {

constexpr double kShortestWarp = 500;
/// In lengths of the measured window: what a warp has left after a skip, and the least skip.
constexpr double kRoomToLand = 0.5;
constexpr double kLeastSkip = 1;
constexpr double kWindowsWorthLeap = 20;
/// How far apart the warps land is a prediction, on which the later rate and the tail depend.
constexpr double kDoubtOfLoops = 0.02;
constexpr double kForever = 1e12;

bool is_same_warp(const Sm::RunningWarp& one, const Sm::RunningWarp& other) {
  return one.block == other.block && one.stream == other.stream;
}

}  // namespace

LoopSkipper::LoopSkipper(const GpuConfig& gpu, const Survey& survey, const Launch& launch)
    : survey_(survey), scout_(survey.kernel), steady_(gpu, survey) {
  if (launch.is_async) {
    pipeline_scout_.emplace(survey.kernel, launch.code.instructions());
  }
}

bool LoopSkipper::suits(const Survey& survey, const Launch& launch) {
  const auto is_long = [](const Stretch& stretch) { return stretch.longest_warp >= kShortestWarp; };
  const auto is_partial_barrier = [](const Decoded& decoded) {
    return decoded.route == Route::Barrier &&
           (!decoded.barrier.waits || decoded.barrier.threads != 0);
  };
  return std::ranges::any_of(survey.stretches, is_long) &&
         (launch.is_async ? launch.code.has_route(Route::Mbarrier)
                          : std::ranges::none_of(launch.code.instructions(), is_partial_barrier));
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
  if (now.cycle >= next_try_) {
    if (std::optional<Skip> made =
            pipeline_scout_ ? skip_rounds(now, *pipeline_scout_) : skip_iterations(now)) {
      return made;
    }
  }
  if (marks_.size() > SteadyState::kMostMarks) {
    steady_.thin();
    keep_every_second(marks_);
  }
  return std::nullopt;
}

/// A pipeline's loop is short and comes again with each tile, so it tries often and never leaps.
std::optional<Skip> LoopSkipper::skip_rounds(const Moment& now, PipelineScout& scout) {
  std::optional<SteadyRate> rate = steady_.find(now.tolerance, [](std::size_t) { return true; });
  if (!rate) {
    return std::nullopt;
  }
  was_steady_ = true;
  const std::vector<double> no_paces(warps_.size());
  const std::optional<Positions> landings = scout.landings(with_paces(no_paces, rate->first_mark));
  if (!landings) {
    next_try_ = now.cycle + rate->cycles / 4;
    return std::nullopt;
  }
  return skip(now, std::move(*rate), *landings);
}

std::optional<Skip> LoopSkipper::skip_iterations(const Moment& now) {
  const bool leaps = now.last_rate == nullptr && !is_too_short_to_leap_;
  // Scattered accesses hit more and more often until the L2 is full, too slowly to show as drift.
  const auto is_late_enough = [&](std::size_t first) {
    return leaps || !scout_.saw_scattered_access() || !steady_.l2_was_filling(first);
  };
  std::optional<SteadyRate> rate =
      leaps ? steady_.find_rough(is_late_enough) : steady_.find(now.tolerance, is_late_enough);
  if (!rate) {
    return std::nullopt;
  }
  was_steady_ = was_steady_ || !leaps;
  const WarpPaces paces = paces_since(rate->first_mark);
  double windows =
      scout_.windows_alike(with_paces(paces.over(kForever), rate->first_mark), kForever);
  if (leaps) {
    windows = windows >= kWindowsWorthLeap ? windows * kLeapShare : 0;
  }
  // A long skip is made only at a rate that has held since an earlier one.
  const bool is_confirmed = now.last_rate != nullptr && !now.has_changed_to(rate->per_instruction);
  const double reach = leaps || is_confirmed ? windows : unconfirmed_reach(windows);
  const bool stops_short = reach < windows;
  windows = reach;
  const std::vector<LoopScout::Warp> warps = with_paces(paces.over(windows), rate->first_mark);
  windows = scout_.windows_alike(warps, windows) - kRoomToLand;
  const std::optional<Positions> landings =
      windows >= kLeastSkip && is_late_enough(rate->first_mark) ? land(warps, windows)
                                                                : std::nullopt;
  if (!landings || *landings == marks_.back()) {
    next_try_ = now.cycle + (leaps ? 0 : rate->cycles);
    is_too_short_to_leap_ = true;
    return std::nullopt;
  }
  Skip made = skip(now, std::move(*rate), *landings);
  made.is_leap = leaps || stops_short;
  return made;
}

WarpPaces LoopSkipper::paces_since(std::size_t first_mark) const {
  std::vector<WarpPaces::ByPart> progress(warps_.size());
  std::vector<std::size_t> sms;
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    for (std::size_t mark = first_mark + 1; mark < marks_.size(); ++mark) {
      progress[warp].push_back(static_cast<double>(marks_[mark][warp] - marks_[mark - 1][warp]));
    }
    sms.push_back(warps_[warp].sm);
  }
  return {progress, sms};
}

std::vector<LoopScout::Warp> LoopSkipper::with_paces(std::span<const double> paces,
                                                     std::size_t first_mark) const {
  std::vector<LoopScout::Warp> warps;
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    warps.push_back({warps_[warp].block, warps_[warp].index_in_block, marks_[first_mark][warp],
                     marks_.back()[warp], paces[warp]});
  }
  return warps;
}

std::optional<LoopSkipper::Positions> LoopSkipper::land(std::span<const LoopScout::Warp> warps,
                                                        double windows) {
  const auto landings = scout_.landings(warps, windows, kRoomToLand);
  if (!landings) {
    return std::nullopt;
  }
  // All warps of a block must skip the same number of barriers.
  std::map<std::uint64_t, std::uint64_t> barriers_of_block;
  for (std::size_t warp = 0; warp < warps.size(); ++warp) {
    const std::uint64_t barriers = (*landings)[warp].barriers;
    std::uint64_t& fewest =
        barriers_of_block.try_emplace(warps[warp].block, barriers).first->second;
    fewest = std::min(fewest, barriers);
  }
  Positions positions;
  for (std::size_t warp = 0; warp < warps.size(); ++warp) {
    const std::uint64_t barriers = barriers_of_block[warps[warp].block];
    const std::optional<LoopScout::Landing> landing =
        (*landings)[warp].barriers == barriers ? (*landings)[warp]
                                               : scout_.landing_after(warps[warp], barriers);
    if (!landing) {
      return std::nullopt;
    }
    positions.push_back(landing->position);
  }
  return positions;
}

Skip LoopSkipper::skip(const Moment& now, SteadyRate rate, const Positions& landings) {
  const SampledMachine& machine = now.machine;
  Skip skip{.rate = std::move(rate), .doubt = kDoubtOfLoops, .in_loops = true};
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
  skip.dirty_bytes_added = now.warm(survey_, [&legs](Replay& replay) { replay.run(legs); });
  return skip;
}

}  // namespace gpusim
