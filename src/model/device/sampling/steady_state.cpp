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

/// Below this use of DRAM's bandwidth, a little more traffic costs no time.
constexpr double kIdleDram = 0.25;
constexpr double kDirtyTolerance = 0.02;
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

std::optional<SteadyRate> SteadyState::find(double tolerance,
                                            const std::function<bool(std::size_t)>& accepts) const {
  for (std::size_t first = 0; first + 2 < marks_.size(); ++first) {
    if (is_steady(first, tolerance) && accepts(first)) {
      return rate_from(first);
    }
  }
  return std::nullopt;
}

bool SteadyState::is_steady(std::size_t first, double tolerance) const {
  const std::size_t last = marks_.size() - 1;
  const std::size_t middle = (first + last) / 2;
  const double cycles = cycles_in(marks_[last]) - cycles_in(marks_[first]);
  if (cycles < (last - first < kFewestBatches ? kLongWindow : kShortestWindow)) {
    return false;
  }
  const double drift = cycles_per_instruction(first, middle) / cycles_per_instruction(middle, last);
  return std::abs(drift - 1) <= tolerance && margin_of_time(first) <= tolerance &&
         dirty_data_is_level(first, last) && clock_has_settled(first);
}

double SteadyState::cycles_per_instruction(std::size_t first, std::size_t last) const {
  return (cycles_in(marks_[last]) - cycles_in(marks_[first])) /
         (instructions_in(marks_[last]) - instructions_in(marks_[first]));
}

/// Half the width of the ratio estimator's 95% interval, as a share.
double SteadyState::margin_of_time(std::size_t first) const {
  const std::size_t last = marks_.size() - 1;
  const double rate = cycles_per_instruction(first, last);
  double squares = 0;
  for (std::size_t mark = first; mark < last; ++mark) {
    const double residual =
        cycles_in(marks_[mark + 1]) - cycles_in(marks_[mark]) -
        rate * (instructions_in(marks_[mark + 1]) - instructions_in(marks_[mark]));
    squares += residual * residual;
  }
  const auto batches = static_cast<double>(last - first);
  return student_t(last - first) * std::sqrt(squares * batches / (batches - 1)) /
         (cycles_in(marks_[last]) - cycles_in(marks_[first]));
}

/// While the L2 fills with dirty lines, or is rid of an earlier launch's, the rate is steady and
/// yet will not last.
bool SteadyState::dirty_data_is_level(std::size_t first, std::size_t last) const {
  using enum MachineCount;
  const auto change = [&](MachineCount count) {
    return count_in(marks_[last], count) - count_in(marks_[first], count);
  };
  const double growth =
      std::abs(change(L2WrittenBytes) - change(L2OverwrittenBytes) - change(DramWriteBytes));
  const double peak = TaskClock(gpu_).per_cycle(peak_bytes_per_second(gpu_.dram)) *
                      (cycles_in(marks_[last]) - cycles_in(marks_[first]));
  const double traffic = change(DramReadBytes) + change(DramWriteBytes);
  return growth <= kDirtyTolerance * traffic || traffic + 2 * growth <= kIdleDram * peak;
}

/// The SMs' clock follows the load of the tensor cores too slowly for that to show as drift.
bool SteadyState::clock_has_settled(std::size_t first) const {
  const std::size_t last = marks_.size() - 1;
  const TensorClockConfig& clock = gpu_.sm.tensor_clock;
  const double load =
      tensor_cycles_ / cycles_per_instruction(first, last) / (gpu_.sm.count * gpu_.sm.schedulers);
  const double middle = (cycles_in(marks_[first]) + cycles_in(marks_[last])) / 2;
  return clock.load_drop * load * std::exp(-middle / (clock.settling + 1.0)) <= kClockTolerance;
}

SteadyRate SteadyState::rate_from(std::size_t first) const {
  const Figures window = marks_.back() - marks_[first];
  SteadyRate rate{first, cycles_in(window), window / instructions_in(window)};
  const std::size_t batches = marks_.size() - 1 - first;
  const double scale = student_t(batches) *
                       std::sqrt(static_cast<double>(batches) / static_cast<double>(batches - 1)) /
                       instructions_in(window);
  for (std::size_t mark = first; mark + 1 < marks_.size(); ++mark) {
    const Figures batch = marks_[mark + 1] - marks_[mark];
    rate.deviations.emplace_back((batch - rate.per_instruction * instructions_in(batch)) * scale);
  }
  return rate;
}

}  // namespace gpusim
