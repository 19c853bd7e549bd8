#include "device/sampling/steady_state.hpp"

#include <cmath>
#include <utility>

namespace gpusim {
namespace {

/// Two refresh intervals of DRAM, and many round trips to it.
constexpr double kShortestWindow = 8000;
constexpr std::size_t kFewestBatches = 4;
/// A window this long may have only two batches, such as waves of long blocks.
constexpr double kLongWindow = 40'000;
constexpr double kShortestRoughWindow = 4000;
constexpr double kRoughTolerance = 0.15;

/// Below this use of DRAM's bandwidth, a little more traffic costs no time.
constexpr double kIdleDram = 0.25;
/// The growth of dirty data that is allowed, as a share of DRAM's traffic.
constexpr double kLevelGrowth = 0.01;
constexpr double kControlledGrowth = 0.08;
/// The difference of two halves varies twice as much as the mean of both.
constexpr double kDriftAllowance = 1.5;
constexpr double kClockTolerance = 0.004;

}  // namespace

void SteadyState::mark(Figures totals) {
  last_mark_ = cycles_in(totals);
  marks_.push_back(std::move(totals));
}

void SteadyState::thin() {
  keep_every_second(marks_);
  batch_cycles_ = (last_mark_ - cycles_in(marks_.front())) / static_cast<double>(marks_.size() - 1);
}

void SteadyState::restart(double cycle) {
  marks_.clear();
  batch_cycles_ = kShortestBatch;
  last_mark_ = cycle;
}

std::optional<SteadyRate> SteadyState::find(double tolerance, const Accepts& accepts) const {
  return find_first([&](std::size_t first, const RateFit& fit) {
    // Among many late and short windows, one would look steady by chance.
    return 2 * first < marks_.size() && is_steady(first, fit, tolerance) && accepts(first);
  });
}

std::optional<SteadyRate> SteadyState::find_rough(const Accepts& accepts) const {
  return find_first([&](std::size_t first, const RateFit& fit) {
    return cycles_since(first) >= kShortestRoughWindow && fit.margin() <= kRoughTolerance &&
           accepts(first);
  });
}

std::optional<SteadyRate> SteadyState::find_first(
    const std::function<bool(std::size_t, const RateFit&)>& suits) const {
  for (std::size_t first = 0; first + 2 < marks_.size(); ++first) {
    const RateFit fit(std::span<const Figures>(marks_).subspan(first));
    if (suits(first, fit)) {
      return SteadyRate{first, cycles_since(first), fit.per_instruction(), fit.deviations()};
    }
  }
  return std::nullopt;
}

/// The SMs' clock follows the load of the tensor cores too slowly for that to show as drift.
bool SteadyState::is_steady(std::size_t first, const RateFit& fit, double tolerance) const {
  const double shortest =
      marks_.size() - 1 - first < kFewestBatches ? kLongWindow : kShortestWindow;
  return cycles_since(first) >= shortest && fit.margin() <= tolerance &&
         fit.drift() <= kDriftAllowance * tolerance && dirty_data_is_level(first, fit) &&
         last_mark_ - cycles_since(first) / 2 >= cycles_to_settle(fit.cycles_per_instruction());
}

/// While the L2 fills with dirty lines, or is rid of an earlier launch's, the rate is steady and
/// yet will not last.
bool SteadyState::dirty_data_is_level(std::size_t first, const RateFit& fit) const {
  using enum MachineCount;
  const double growth = std::abs(fit.dirty_growth());
  const double traffic = change_since(first, DramReadBytes) + change_since(first, DramWriteBytes);
  const double peak = peak_dram_bytes_per_cycle(gpu_) * cycles_since(first);
  return growth <= (fit.is_controlled() ? kControlledGrowth : kLevelGrowth) * traffic ||
         traffic + 2 * growth <= kIdleDram * peak;
}

bool SteadyState::l2_was_filling(std::size_t first) const {
  using enum MachineCount;
  constexpr double kFewMisses = 0.02;
  return change_since(first, DramReadBytes) >
             kFewMisses * change_since(first, CrossbarReplyBytes) &&
         count_in(marks_[first], DramReadBytes) < static_cast<double>(gpu_.l2.size);
}

double SteadyState::cycles_to_settle(double cycles_per_instruction) const {
  const TensorClockConfig& clock = gpu_.sm.tensor_clock;
  const double drop = clock.load_drop * tensor_load_of(survey_, cycles_per_instruction, gpu_);
  return clock.settling * std::log(std::max(1.0, drop / kClockTolerance));
}

double tensor_load_of(const Survey& survey, double cycles_per_instruction, const GpuConfig& gpu) {
  return survey.demands[Demand::TensorCycles] /
         (survey.demands[Demand::Instructions] * cycles_per_instruction * gpu.sm.count *
          gpu.sm.schedulers);
}

double followed_load(double before, double load, double cycles, const GpuConfig& gpu) {
  return load + (before - load) * std::exp(-cycles / (gpu.sm.tensor_clock.settling + 1.0));
}

}  // namespace gpusim
