// Stretches of time that may overlap.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gpusim {

struct TimeSpan {
  double start = 0;
  double end = 0;

  double length() const { return end - start; }
};

/// Whether `time` is later than `other` by more than the rounding of a sum. Without this, a span
/// that starts where another ends could seem to overlap it, or to leave a gap.
inline bool is_clearly_after(double time, double other) {
  constexpr double kRounding = 1e-12;
  return time - other > kRounding * time;
}

/// A set of moments, as sorted spans that do not touch.
class Cover {
 public:
  /// The moments that lie in at least `depth` of the spans.
  explicit Cover(std::span<const TimeSpan> spans, std::size_t depth = 1);

  double length() const { return length_before_.back(); }
  /// How much of the span lies in the set.
  double length_within(const TimeSpan& span) const;
  /// How much of the other set does.
  double length_within(const Cover& other) const;

 private:
  std::vector<TimeSpan> spans_;
  std::vector<double> length_before_{0};  ///< Of the spans before each, and last of them all.
};

/// The sum of the spans' lengths less the time that they cover. Exactly 0 if none overlap.
double time_counted_again(std::span<const TimeSpan> spans);

/// For each span, the lowest lane from 0 that is free when it starts. There are as many lanes as
/// the most spans at one moment.
std::vector<std::size_t> assign_lanes(std::span<const TimeSpan> spans);

/// The spans' places in the list, in order of their starts. Ties keep their order.
std::vector<std::size_t> order_by_start(std::span<const TimeSpan> spans);

}  // namespace gpusim
