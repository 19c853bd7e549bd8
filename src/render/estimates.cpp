#include "render/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpusim {
namespace {

/// An unknown value is no estimate.
Figure derived_from(const Figure& a, const Figure& b, double value, const Interval& interval) {
  const bool is_estimate = (a.is_estimate() || b.is_estimate()) && !std::isnan(value);
  return {value, is_estimate ? std::optional(interval) : std::nullopt};
}

}  // namespace

Figure figure_of(const Metrics& metrics, std::string_view key) {
  return {metrics[key], metrics.intervals().empty() ? std::nullopt : metrics.interval(key)};
}

Figure operator+(const Figure& a, const Figure& b) {
  return derived_from(a, b, a.value + b.value, {a.low() + b.low(), a.high() + b.high()});
}

Figure operator-(const Figure& a, const Figure& b) {
  return derived_from(a, b, a.value - b.value, {a.low() - b.high(), a.high() - b.low()});
}

Figure& operator+=(Figure& sum, const Figure& more) {
  return sum = sum + more;
}

Figure operator*(const Figure& figure, double factor) {
  return figure * Figure{factor};
}

Figure operator*(const Figure& a, const Figure& b) {
  return derived_from(a, b, a.value * b.value, {a.low() * b.low(), a.high() * b.high()});
}

Figure operator/(const Figure& above, const Figure& below) {
  const double high =
      below.low() > 0 ? above.high() / below.low() : std::numeric_limits<double>::infinity();
  return derived_from(above, below, above.value / below.value, {above.low() / below.high(), high});
}

Figure percent_of(const Figure& part, const Figure& whole) {
  Figure percent = part * 100 / whole;
  if (percent.interval) {
    percent.interval->high = std::min(percent.high(), std::max(percent.value, 100.0));
  }
  return percent;
}

Figure bandwidth_of(const Figure& bytes, const Figure& microseconds) {
  return microseconds.value > 0 ? bytes / microseconds / Figure{1000} : Figure{};
}

Figure scaled_to(const Figure& figure, double value) {
  return {value, figure.value > 0 ? (figure * (value / figure.value)).interval : std::nullopt};
}

Figure shifted_by(double value, const Figure& cause) {
  const double reach = std::max(cause.value - cause.low(), cause.high() - cause.value);
  return derived_from(cause, cause, value, {std::max(0.0, value - reach), value + reach});
}

bool cannot_tell_apart(const Figure& a, const Figure& b) {
  return (a.is_estimate() || b.is_estimate()) && a.low() <= b.high() && b.low() <= a.high();
}

}  // namespace gpusim
