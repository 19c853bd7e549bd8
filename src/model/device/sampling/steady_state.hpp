#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "device/sampling/rate_fit.hpp"

namespace gpusim {

/// A launch's progress over a window of time in which it was steady.
struct SteadyRate {
  std::size_t first_mark = 0;  ///< The window runs from this mark to the last.
  double cycles = 0;           ///< Its length.
  Figures per_instruction;
  Deviations deviations;  ///< Of those.
};

/// Finds a launch's steady state by the method of batch means. The launch's running totals are
/// marked now and then, and a batch is what lies between two marks.
class SteadyState {
 public:
  using Accepts = std::function<bool(std::size_t)>;

  /// With more marks than this, the caller thins them.
  static constexpr std::size_t kMostMarks = 16;

  SteadyState(const GpuConfig& gpu, const Survey& survey) : gpu_(gpu), survey_(survey) {}

  /// Whether a batch that ended in this cycle of the launch would be long enough.
  bool is_due(double cycle) const { return cycle >= last_mark_ + batch_cycles_; }
  void mark(Figures totals);
  /// Keeps the first mark and every second one after it, and doubles the length of a batch.
  void thin();
  /// Forgets the marks. The next is due a batch after this cycle.
  void restart(double cycle);
  std::size_t marks() const { return marks_.size(); }

  /// The longest window up to the last mark that `accepts` by its first mark, and whose time for an
  /// instruction is known to within this share.
  std::optional<SteadyRate> find(double tolerance, const Accepts& accepts) const;
  /// The same for a rate that is only roughly known, and need not last.
  std::optional<SteadyRate> find_rough(const Accepts& accepts) const;
  /// Whether the launch misses in the L2, and had not yet filled it at this mark.
  bool l2_was_filling(std::size_t first) const;
  /// How long the SMs' clock takes to follow the tensor cores' load at this rate.
  double cycles_to_settle(double cycles_per_instruction) const;

 private:
  std::optional<SteadyRate> find_first(
      const std::function<bool(std::size_t, const RateFit&)>& suits) const;
  bool is_steady(std::size_t first, const RateFit& fit, double tolerance) const;
  bool dirty_data_is_level(std::size_t first, const RateFit& fit) const;
  double change_since(std::size_t first, MachineCount count) const {
    return count_in(marks_.back(), count) - count_in(marks_[first], count);
  }
  double cycles_since(std::size_t first) const {
    return cycles_in(marks_.back()) - cycles_in(marks_[first]);
  }

  static constexpr double kShortestBatch = 2000;

  const GpuConfig& gpu_;
  const Survey& survey_;
  double batch_cycles_ = kShortestBatch;
  double last_mark_ = 0;
  std::vector<Figures> marks_;
};

/// The share of their peak at which the tensor cores work, if the launch runs at this rate.
double tensor_load_of(const Survey& survey, double cycles_per_instruction, const GpuConfig& gpu);

/// The mean load that the SMs' clock follows, after so many cycles under a new load.
double followed_load(double before, double load, double cycles, const GpuConfig& gpu);

/// What SteadyState::thin() does, for whatever is kept beside each mark.
template <typename Item>
void keep_every_second(std::vector<Item>& items) {
  for (std::size_t place = 1; 2 * place < items.size(); ++place) {
    items[place] = std::move(items[2 * place]);
  }
  items.resize((items.size() + 1) / 2);
}

}  // namespace gpusim
