#include "render/chart/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/lists.hpp"
#include "render/chart/x_labels.hpp"
#include "render/figures.hpp"

namespace gpusim::chart {
namespace {

/// A step of 1, 2, 2.5 or 5 times a power of ten that cuts the span into at most six parts.
double round_step(double span) {
  const double rough = span / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1.0, 2.0, 2.5, 5.0}) {
    if (factor * power >= rough) {
      return factor * power;
    }
  }
  return 10 * power;
}

}  // namespace

Axis value_axis(const Chart& chart, bool from_zero) {
  // A scale that magnified a change of a thousandth would make it look like a finding.
  constexpr double kLeastSpan = 0.1;
  double low = from_zero ? 0 : 1;
  double high = from_zero && chart.metric != nullptr ? 0 : 1;
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      low = std::min(low, datum.value.value_or(low));
      high = std::max(high, datum.value.value_or(high));
      if (datum.interval && std::isfinite(datum.interval->high)) {
        low = std::min(low, datum.interval->low);
        high = std::max(high, datum.interval->high);
      }
    }
  }
  if (chart.metric == nullptr) {
    const double padding = std::max(0.0, kLeastSpan - (high - low)) / 2;
    return linear_axis({"speed-up"}, "×", low - padding, high + padding);
  }
  const auto [title, unit_size] = label_of(*chart.metric, high);
  const bool needs_room = high <= low || is_whole(chart.metric->unit);
  Axis axis = linear_axis(title, "", low / unit_size,
                          (needs_room ? std::max(high, low + 1) : high) / unit_size);
  axis.unit_size = unit_size;
  for (double& tick : axis.ticks) {
    tick *= unit_size;
  }
  return axis;
}

double Axis::fraction(double value) const {
  return is_logarithmic ? std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front())
                        : (value - ticks.front()) / (ticks.back() - ticks.front());
}

std::string Axis::label(double tick) const {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  tick /= unit_size;
  for (; tick >= 1000 && prefix + 1 < kPrefixes.size(); ++prefix) {
    tick /= 1000;
  }
  return fmt::format("{:.5g}{}{}", tick, kPrefixes.at(prefix), unit);
}

std::vector<std::string> Axis::labels() const {
  return transformed(ticks, [this](double tick) { return label(tick); });
}

Axis linear_axis(Label title, std::string unit, double least, double most) {
  Axis axis{std::move(title), std::move(unit)};
  const double step = round_step(most - least);
  const auto last = std::llround(std::ceil(most / step));
  for (auto tick = std::llround(std::floor(least / step)); tick <= last; ++tick) {
    axis.ticks.push_back(static_cast<double>(tick) * step);
  }
  return axis;
}

Axis logarithmic_axis(Label title, double least, double most) {
  // Over a narrow range, there is room for ticks between the powers of ten.
  const auto factors = most / least > 50 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  Axis axis{.title = std::move(title), .is_logarithmic = true};
  for (auto exponent = static_cast<int>(std::floor(std::log10(least))) - 1;; ++exponent) {
    for (const double factor : factors) {
      const double tick = factor * std::pow(10.0, exponent);
      if (tick < least) {
        axis.ticks.clear();
      }
      axis.ticks.push_back(tick);
      if (tick > most || std::isinf(tick)) {
        return axis;
      }
    }
  }
}

PlotArea::PlotArea(Canvas& canvas, Axis y_axis, double height) : y_axis_(std::move(y_axis)) {
  // For half of the label at the end of an x axis.
  constexpr double kRightMargin = 20;
  canvas.axis_title(y_axis_.title);
  const double left = kMargin + std::ceil(widest_text(y_axis_.labels())) + 6;
  box_ = {left, canvas.bottom() + 12, canvas.width() - left - kRightMargin, height};
  double labelled_y = box_.bottom() + kLineHeight;
  for (const double tick : y_axis_.ticks) {
    canvas.path(fmt::format("M{} {:.1f}H{:.1f}", box_.left, y(tick), box_.right()), kGridLine);
    if (labelled_y - y(tick) >= kLineHeight) {
      labelled_y = y(tick);
      canvas.text(box_.left - 6, y(tick), y_axis_.label(tick), {.anchor = "end", .quiet = true});
    }
  }
  canvas.extend_to(box_.bottom());
}

void PlotArea::draw_error_bar(Canvas& canvas, double x, const Datum& datum,
                              const std::string& line) const {
  if (datum.interval) {
    const double top = std::max(box_.top, y(datum.interval->high));
    const double bottom = std::min(box_.bottom(), y(datum.interval->low));
    canvas.path(fmt::format("M{0:.1f} {1:.1f}h8m-4 0V{2:.1f}m-4 0h8", x - 4, top, bottom),
                R"(fill="none" )" + line);
  }
}

void PlotArea::draw_x_axis(Canvas& canvas, const Axis& x_axis) const {
  std::vector<double> xs;
  std::string grid;
  for (const double tick : x_axis.ticks) {
    xs.push_back(x(x_axis, tick));
    grid += fmt::format("M{:.1f} {:.1f}v{:.1f}", xs.back(), box_.top, box_.height);
  }
  canvas.path(grid, kGridLine);
  canvas.extend_to(canvas.bottom() + 3);  // Clear of the y axis' lowest label.
  label_scale(canvas, xs, x_axis.labels());
  canvas.axis_title(x_axis.title, box_.left + box_.width / 2);
}

}  // namespace gpusim::chart
