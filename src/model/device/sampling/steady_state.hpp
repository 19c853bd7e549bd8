#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "device/sampling/figures.hpp"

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
  /// With more marks than this, the caller thins them.
  static constexpr std::size_t kMostMarks = 16;

  /// `tensor_cycles` is the launch's Demand::TensorCycles for each instruction.
  SteadyState(const GpuConfig& gpu, double tensor_cycles)
      : gpu_(gpu), tensor_cycles_(tensor_cycles) {}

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
  std::optional<SteadyRate> find(double tolerance,
                                 const std::function<bool(std::size_t)>& accepts) const;

 private:
  bool is_steady(std::size_t first, double tolerance) const;
  double cycles_per_instruction(std::size_t first, std::size_t last) const;
  double margin_of_time(std::size_t first) const;
  bool dirty_data_is_level(std::size_t first, std::size_t last) const;
  bool clock_has_settled(std::size_t first) const;
  SteadyRate rate_from(std::size_t first) const;

  static constexpr double kShortestBatch = 2000;

  const GpuConfig& gpu_;
  double tensor_cycles_;
  double batch_cycles_ = kShortestBatch;
  double last_mark_ = 0;
  std::vector<Figures> marks_;
};

/// What SteadyState::thin() does, for whatever is kept beside each mark.
template <typename Item>
void keep_every_second(std::vector<Item>& items) {
  for (std::size_t place = 1; 2 * place < items.size(); ++place) {
    items[place] = std::move(items[2 * place]);
  }
  items.resize((items.size() + 1) / 2);
}

}  // namespace gpusim
