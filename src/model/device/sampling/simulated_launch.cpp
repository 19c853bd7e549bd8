#include "device/sampling/simulated_launch.hpp"

#include <algorithm>
#include <cmath>

namespace gpusim {
namespace {

/// How well a rate must be known. The more that has been simulated, the less is left to gain, and
/// the less an error in the rest weighs.
double tolerance_at(double simulated_share) {
  constexpr double kAtStart = 0.01;
  constexpr double kGrowth = 0.15;
  constexpr double kMost = 0.02;
  return std::min(kAtStart + kGrowth * simulated_share, kMost);
}

std::uint64_t whole(double figure) {
  return static_cast<std::uint64_t>(std::llround(std::max(0.0, figure)));
}

/// Makes room for the skipped work in the timeline and among the blocks.
void insert_skip(const TimeSlice& skip, LaunchReport& report) {
  if (!report.timeline.empty()) {
    auto place =
        std::ranges::lower_bound(report.timeline, skip.first_cycle, {}, &TimeSlice::first_cycle);
    const TimeSlice& before = *std::prev(place);
    const std::uint64_t start = before.first_cycle + before.cycles;
    place = report.timeline.insert(place, skip);
    place->first_cycle = start;
    for (TimeSlice& later : std::span(place + 1, report.timeline.end())) {
      later.first_cycle += skip.cycles;
    }
  }
  for (BlockSpan& span : report.blocks) {
    if (span.first_cycle >= skip.first_cycle) {
      span.first_cycle += skip.cycles;
    } else if (span.first_cycle + span.cycles > skip.first_cycle) {
      span.cycles += skip.cycles;
    }
  }
}

}  // namespace

TimeSlice slice_of(const Figures& figures, std::uint64_t first_cycle) {
  using enum MachineCount;
  return {.first_cycle = first_cycle,
          .cycles = whole(cycles_in(figures)),
          .instructions = whole(instructions_in(figures)),
          .resident_warps = warp_cycles_in(figures) / std::max(1.0, cycles_in(figures)),
          .l2_bytes = whole(count_in(figures, CrossbarRequestBytes) +
                            count_in(figures, CrossbarReplyBytes)),
          .dram_read_bytes = whole(count_in(figures, DramReadBytes)),
          .dram_write_bytes = whole(count_in(figures, DramWriteBytes))};
}

SimulatedLaunch::SimulatedLaunch(const GpuConfig& gpu, const Survey& survey, const Launch& launch,
                                 double tensor_load)
    : survey_(survey), id_(launch.id), is_async_(launch.is_async), tensor_load_(tensor_load) {
  constexpr std::size_t kFewestStretches = 5;
  if (!launch.in_clusters() && survey.stretches.size() >= kFewestStretches) {
    blocks_.emplace(gpu, survey);
  }
  if (LoopSkipper::suits(survey, launch)) {
    loops_.emplace(gpu, survey, launch);
  }
}

void SimulatedLaunch::end_window(const SampledMachine& machine, Cycle now) {
  const std::optional<Cycle> simulated = machine.launches.cycles_so_far(id_, now);
  if (!simulated || (!blocks_ && !loops_)) {
    return;
  }
  const auto cycle = [&] { return static_cast<double>(*simulated) + unrevised_cycles(); };
  if (!leaps_.empty() && leaps_.rbegin()->second.is_due(cycle())) {
    leaps_.rbegin()->second.look_at(totals(machine, now));
  }
  const double share = static_cast<double>(machine.launches.instructions_issued_by(id_)) /
                       survey_.demands[Demand::Instructions];
  const Moment moment{
      machine, id_, cycle(), tolerance_at(share), skips_.empty() ? nullptr : &last_rate_, [&] {
        return totals(machine, now);
      }};
  std::optional<Skip> skip = blocks_ ? blocks_->end_window(moment) : std::nullopt;
  if (!skip && loops_) {
    skip = loops_->end_window(moment);
  }
  if (!skip) {
    return;
  }
  if (!skip->is_leap && moment.has_changed_to(skip->rate.per_instruction)) {
    // The rate may go on changing.
    const double speed = cycles_in(last_rate_) / cycles_in(skip->rate.per_instruction);
    skip->doubt += (1 - std::min(speed, 1 / speed)) / 2;
  }
  add(*skip, moment.cycle);
  advance_clocks(machine, *skip, now);
  const double left = (1 - share) * survey_.demands[Demand::Instructions] - skipped_instructions();
  end_without_tail_ =
      skip->in_loops ? std::optional(cycle() + left * cycles_in(last_rate_)) : std::nullopt;
  if (loops_) {
    loops_->restart(cycle());
  }
}

Figures SimulatedLaunch::totals(const SampledMachine& machine, Cycle now) const {
  Figures figures = figures_of(machine.launches.report_so_far(id_, now), survey_);
  // These mean nothing until every reply has come.
  count_in(figures, MachineCount::MissCycles) = count_in(figures, MachineCount::StoreCycles) = 0;
  return skips_.empty() ? figures : Figures(figures + skipped_);
}

void SimulatedLaunch::advance_clocks(const SampledMachine& machine, const Skip& skip,
                                     Cycle now) const {
  const double load = tensor_load_of(survey_, cycles_in(skip.rate.per_instruction), machine.gpu);
  if (load == 0) {
    return;
  }
  const auto cycles = static_cast<double>(skips_.back().first_cycle + skips_.back().cycles);
  for (Sm* sm : machine.sms) {
    sm->assume_tensor_load(followed_load(tensor_load_, load, cycles, machine.gpu), now);
  }
}

double SimulatedLaunch::skipped_cycles() const {
  double cycles = unrevised_cycles();
  for (const auto& [place, leap] : leaps_) {
    cycles += cycles_in(leap.revision());
  }
  return cycles;
}

Deviations SimulatedLaunch::deviations(const LaunchReport& report) const {
  Deviations all = deviations_;
  for (const auto& [place, leap] : leaps_) {
    all.push_back(leap.deviation());
  }
  // The tail follows from how far apart the warps were put, which is a prediction.
  if (end_without_tail_) {
    constexpr double kDoubtOfTail = 0.5;
    constexpr double kMostDoubt = 0.1;
    const double end =
        static_cast<double>(report.active_cycles) - skipped_cycles() + unrevised_cycles();
    cycles_in(all.emplace_back(skipped_.size())) =
        std::min(kDoubtOfTail * std::abs(end - *end_without_tail_), kMostDoubt * skipped_cycles());
  }
  return all;
}

void SimulatedLaunch::add(const Skip& skip, double cycle) {
  using enum MachineCount;
  Figures figures = skip.rate.per_instruction * skip.instructions;
  // Whatever was dirtied and is not in the L2 has gone to DRAM, even if none had in the window.
  const double written_back =
      std::max(0.0, count_in(figures, L2WrittenBytes) - count_in(figures, L2OverwrittenBytes) -
                        skip.dirty_bytes_added);
  count_in(figures, DramWriteBytes) = count_in(figures, L2WriteBackBytes) = written_back;

  last_rate_ = skip.rate.per_instruction;
  if (!leaps_.empty()) {
    leaps_.rbegin()->second.settle(last_rate_);
  }
  if (skip.is_leap) {
    leaps_.try_emplace(skips_.size(), last_rate_, figures, cycle + cycles_in(figures));
  }
  // The deviations of different skips are added place by place, which keeps their number bounded.
  constexpr double kWeightOfRoughRate = 0.3;
  Deviations added{figures * skip.doubt};
  for (const Figures& deviation : skip.rate.deviations) {
    added.emplace_back(deviation * (skip.instructions * (skip.is_leap ? kWeightOfRoughRate : 1)));
  }
  deviations_.resize(std::max(deviations_.size(), added.size()), Figures(figures.size()));
  for (std::size_t place = 0; place < added.size(); ++place) {
    deviations_[place] += added[place];
  }
  skipped_ = skips_.empty() ? figures : Figures(skipped_ + figures);
  skips_.push_back(slice_of(figures, whole(cycle)));
}

void SimulatedLaunch::complete(LaunchReport& report) const {
  using enum MachineCount;
  report.sampling = {.simulated_instructions = report.counters.stalls[Stall::Issuing]};
  if (skips_.empty()) {
    report.sampling->reason = why_in_full();
    return;
  }
  report.sampling->method = Sampling::Method::Part;
  const Figures simulated = figures_of(report, survey_);
  Figures all = simulated + skipped_;
  std::vector<TimeSlice> skips = skips_;
  for (const auto& [place, leap] : leaps_) {
    all += leap.revision();
    const auto longer = static_cast<std::uint64_t>(std::llround(cycles_in(leap.revision())));
    skips[place].cycles += longer;
    for (TimeSlice& later : std::span(skips).subspan(place + 1)) {
      later.first_cycle += longer;
    }
  }
  // These are settled only as a reply comes or a block ends, so a window does not show them.
  count_in(all, MissCycles) = count_in(simulated, MissCycles) * count_in(all, MissRequests) /
                              std::max(1.0, count_in(simulated, MissRequests));
  count_in(all, StoreCycles) =
      count_in(simulated, StoreCycles) * cycles_in(all) / cycles_in(simulated);
  const double slow_share = static_cast<double>(report.skipped_cycles) / cycles_in(simulated);
  set_figures(all, survey_, report);
  report.skipped_cycles = std::llround(slow_share * cycles_in(all));
  for (const TimeSlice& skip : skips) {
    insert_skip(skip, report);
  }
}

std::string SimulatedLaunch::why_in_full() const {
  if (!blocks_ && !loops_) {
    return is_async_ ? "it has no long pipeline, and no waves that are not in clusters"
                     : "it has few waves and no long loops";
  }
  const bool was_steady = (blocks_ && blocks_->was_steady()) || (loops_ && loops_->was_steady());
  return was_steady ? "its later work is unlike what was measured" : "it reached no steady state";
}

}  // namespace gpusim
