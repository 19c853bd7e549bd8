#include "render/chart/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gpusim::chart {
namespace {

constexpr double kYAxisWidth = 72;
constexpr double kValuePlotHeight = 250;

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

/// Covers the chart's values and the baseline's speed-up of 1.
Axis value_axis(const Chart& chart, bool from_zero) {
  // A scale that magnified a change of a thousandth would make it look like a finding.
  constexpr double kLeastSpan = 0.1;
  double low = from_zero ? 0 : 1;
  double high = 1;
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
  const double padding = std::max(0.0, kLeastSpan - (high - low)) / 2;
  if (chart.metric == nullptr) {
    return linear_axis("speed-up", "×", low - padding, high + padding);
  }
  return linear_axis(std::string(chart.metric->key),
                     chart.metric->unit == MetricUnit::Percent ? "%" : "", low, high);
}

}  // namespace

double Axis::fraction(double value) const {
  return is_logarithmic ? std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front())
                        : (value - ticks.front()) / (ticks.back() - ticks.front());
}

std::string Axis::label(double tick) const {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; tick >= 1000 && prefix + 1 < kPrefixes.size(); ++prefix) {
    tick /= 1000;
  }
  return fmt::format("{:.5g}{}{}", tick, kPrefixes.at(prefix), unit);
}

Axis linear_axis(std::string title, std::string unit, double least, double most) {
  Axis axis{std::move(title), std::move(unit)};
  const double step = round_step(most - least);
  const auto last = std::llround(std::ceil(most / step));
  for (auto tick = std::llround(std::floor(least / step)); tick <= last; ++tick) {
    axis.ticks.push_back(static_cast<double>(tick) * step);
  }
  return axis;
}

Axis logarithmic_axis(std::string title, double least, double most) {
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

PlotArea::PlotArea(Canvas& canvas, Axis y_axis, double height)
    : y_axis_(std::move(y_axis)),
      box_{kYAxisWidth, canvas.bottom(), canvas.width() - kYAxisWidth - kMargin, height} {
  for (const double tick : y_axis_.ticks) {
    canvas.path(fmt::format("M{} {:.1f}H{:.1f}", box_.left, y(tick), box_.right()), kGridLine);
    canvas.text(box_.left - 6, y(tick), y_axis_.label(tick), {.anchor = "end", .quiet = true});
  }
  canvas.text(kMargin + 2, box_.top + box_.height / 2, y_axis_.title, {.rotation = -90});
  canvas.extend_to(box_.bottom());
}

PlotArea::PlotArea(Canvas& canvas, const Chart& chart, bool from_zero)
    : PlotArea(canvas, value_axis(chart, from_zero), kValuePlotHeight) {
  if (chart.metric == nullptr) {
    canvas.path(fmt::format("M{} {:.1f}H{:.1f}", box_.left, y(1), box_.right()), kDashedLine);
  }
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
  std::vector<std::string> labels;
  std::string grid;
  for (const double tick : x_axis.ticks) {
    xs.push_back(x(x_axis, tick));
    labels.push_back(x_axis.label(tick));
    grid += fmt::format("M{:.1f} {:.1f}v{:.1f}", xs.back(), box_.top, box_.height);
  }
  canvas.path(grid, kGridLine);
  canvas.x_labels(xs, labels);
  canvas.x_title(box_.left + box_.width / 2, x_axis.title);
}

}  // namespace gpusim::chart
