// Arithmetic on figures that a sampled run may have estimated.
#pragma once

#include <optional>
#include <string_view>

#include "gpusim/results.hpp"

namespace gpusim {

/// A value, with its interval if it is an estimate.
struct Figure {
  double value = 0;
  std::optional<Interval> interval;

  double low() const { return interval ? interval->low : value; }
  double high() const { return interval ? interval->high : value; }
  bool is_estimate() const { return interval.has_value(); }
};

Figure figure_of(const Metrics& metrics, std::string_view key);

// A result's interval holds whatever its operands' intervals allow. Errors are not taken to cancel,
// since launches that reuse the same figures all err in the same direction.
Figure operator+(const Figure& a, const Figure& b);
Figure operator-(const Figure& a, const Figure& b);
Figure& operator+=(Figure& sum, const Figure& more);
// These are for figures that are not negative.
Figure operator*(const Figure& figure, double factor);
Figure operator*(const Figure& a, const Figure& b);
/// The interval has no upper bound if the divisor's reaches 0.
Figure operator/(const Figure& above, const Figure& below);

/// A part's share of a whole that is above 0.
Figure percent_of(const Figure& part, const Figure& whole);
/// In GB/s; 0 if there is no time.
Figure bandwidth_of(const Figure& bytes, const Figure& microseconds);
/// `value`, uncertain in the same proportion as `figure`.
Figure scaled_to(const Figure& figure, double value);
/// `value`, uncertain by as much as `cause` in either direction, but never negative.
Figure shifted_by(double value, const Figure& cause);

/// True if one is an estimate, and the two may be equal.
bool cannot_tell_apart(const Figure& a, const Figure& b);
/// True for an estimated ratio that may be 1.
inline bool may_be_no_change(const Figure& ratio) {
  return cannot_tell_apart(ratio, {1});
}

}  // namespace gpusim
