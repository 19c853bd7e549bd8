#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>

#include "base/spans.hpp"

namespace gpusim {

/// A few quantities over time, each the sum of what all the spans that are open add to it.
/// Times are rounded to a nanosecond.
template <std::size_t Count>
class SummedLevels {
 public:
  using Levels = std::array<double, Count>;

  void add(const TimeSpan& span, const Levels& levels) {
    change(span.start, levels, 1);
    change(span.end, levels, -1);
  }

  /// Calls `visit(microseconds, levels)` in order of time, for each moment at which they may
  /// change.
  template <typename Visit>
  void for_each(Visit visit) const {
    Levels sum{};
    std::int64_t open = 0;
    for (const auto& [nanoseconds, change] : changes_) {
      open += change.open;
      for (std::size_t place = 0; place < Count; ++place) {
        // Rounding must leave neither a negative level nor one where nothing runs.
        sum[place] = open == 0 ? 0 : std::fmax(0, sum[place] + change.levels[place]);
      }
      visit(static_cast<double>(nanoseconds) / 1e3, sum);
    }
  }

 private:
  struct Change {
    Levels levels{};
    std::int64_t open = 0;
  };

  void change(double at_us, const Levels& levels, int sign) {
    Change& change = changes_[std::llround(at_us * 1e3)];
    change.open += sign;
    for (std::size_t place = 0; place < Count; ++place) {
      change.levels[place] += sign * levels[place];
    }
  }

  std::map<std::int64_t, Change> changes_;
};

}  // namespace gpusim
