#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/lists.hpp"
#include "render/chart/axes.hpp"
#include "render/chart/x_labels.hpp"

namespace gpusim::chart {
namespace {

struct Pen {
  std::string line;  ///< Attributes.
  std::string fill;
  std::string_view marker;  ///< Path commands, relative to the marker's centre.
};

/// Okabe and Ito's colours for the colour-blind, without black and with a yellow that shows.
constexpr std::array<std::string_view, kMostColours> kColours{
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999933"};
constexpr std::array<std::string_view, kMostColours> kMarkers{
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.8 8.5h-9.6z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 5l4.8-8.5h-9.6z",
    "m-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z",
    "m5 0l-8.5 4.8v-9.6z"};
constexpr std::string_view kDot = "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0";

constexpr std::array kCurveDashes{"none", "6 3", "2 3", "8 3 2 3", "12 4"};
/// Beyond so many values, a curve is read as a whole, against a scale.
constexpr std::size_t kMostMarkers = 40;

Pen pen_for(const Series& series, std::size_t place) {
  if (series.is_mean) {
    return {R"(class="ink-line" stroke="#16191f" stroke-width="3")",
            R"(class="ink" fill="#16191f")", kDot};
  }
  const std::size_t round = place / kMostColours;
  const std::string_view colour = kColours.at(place % kMostColours);
  return {fmt::format(R"(stroke="{}" stroke-width="1.8" stroke-dasharray="{}")", colour,
                      kCurveDashes.at(round % kCurveDashes.size())),
          fmt::format(R"(fill="{}")", colour), kMarkers.at((place + round) % kMarkers.size())};
}

/// Each position's share of the way from the first to the last.
std::vector<double> shares_of(const std::vector<double>& positions, bool is_logarithmic) {
  const auto xs =
      transformed(positions, [=](double x) { return is_logarithmic ? std::log(x) : x; });
  const double span = xs.back() - xs.front();
  return transformed(xs, [&](double x) { return span > 0 ? (x - xs.front()) / span : 0.5; });
}

double unevenness(const std::vector<double>& shares) {
  double sum = 0;
  for (std::size_t place = 0; place < shares.size(); ++place) {
    const double even = static_cast<double>(place) / static_cast<double>(shares.size() - 1);
    sum += std::abs(shares[place] - even);
  }
  return sum;
}

/// True if the positions span a wide range and their logarithms are more even, as for 1, 2, 4, 8.
bool suits_logarithms(const std::vector<double>& positions) {
  return positions.front() > 0 && positions.back() >= 8 * positions.front() &&
         unevenness(shares_of(positions, true)) < unevenness(shares_of(positions, false));
}

void draw_curve(Canvas& canvas, const Chart& chart, const Series& series, const Pen& pen,
                const std::vector<double>& xs, const PlotArea& plot) {
  const std::size_t spacing = (xs.size() + kMostMarkers - 1) / kMostMarkers;
  std::string commands;
  bool is_joined = false;  // A run with no result leaves a gap.
  for (std::size_t label = 0; label < xs.size(); ++label) {
    const std::optional<double> value = series.data[label].value;
    if (value) {
      commands += fmt::format("{}{:.1f} {:.1f}", is_joined ? 'L' : 'M', xs[label], plot.y(*value));
    }
    is_joined = value.has_value();
  }
  canvas.path(commands, R"(fill="none" stroke-linejoin="round" )" + pen.line, series.name);
  for (std::size_t label = 0; label < xs.size(); label += spacing) {
    if (const std::optional<double> value = series.data[label].value) {
      plot.draw_error_bar(canvas, xs[label], series.data[label], pen.line);
      canvas.path(fmt::format("M{:.1f} {:.1f}{}", xs[label], plot.y(*value), pen.marker), pen.fill,
                  tooltip_for(chart, series, label));
    }
  }
}

LegendEntry legend_entry(Canvas& canvas, const std::string& name, const Pen& pen) {
  return {name, [&canvas, pen](double x, double y) {
            canvas.path(fmt::format("M{:.1f} {:.1f}h22", x - 11, y), pen.line);
            canvas.path(fmt::format("M{:.1f} {:.1f}{}", x, y, pen.marker), pen.fill);
          }};
}

/// Draws the x axis, and returns the place of each label on it.
std::vector<double> draw_positions(Canvas& canvas, const Chart& chart, const Box& area) {
  const double inset = std::max(12.0, widest_text(chart.labels) / 2 - 12);
  const bool is_logarithmic = suits_logarithms(chart.positions);
  std::vector<double> xs = transformed(
      shares_of(chart.positions, is_logarithmic),
      [&](double share) { return area.left + inset + share * (area.width - 2 * inset); });
  if (xs.size() <= kMostMarkers) {
    label_values(canvas, xs, chart.labels);
  } else {
    std::string ticks;
    for (const double x : xs) {
      ticks += fmt::format("M{:.1f} {:.1f}v4", x, area.bottom());
    }
    canvas.path(ticks, kFaintLine);
    canvas.extend_to(area.bottom() + 3);
    label_scale(canvas, xs, chart.labels);
  }
  canvas.axis_title(chart.x_title, area.left + area.width / 2,
                    is_logarithmic ? ", logarithmic scale" : "");
  return xs;
}

}  // namespace

std::string draw_curves(const Chart& chart) {
  constexpr double kHeight = 200;
  constexpr double kBesideValues = 90;  // The y axis and the margins.
  const std::size_t named = chart.labels.size() <= kMostMarkers ? chart.labels.size() : 0;
  Canvas canvas(chart.title, chart.remarks,
                std::max(kUsualWidth, static_cast<double>(named) * kLineHeight + kBesideValues));
  const PlotArea plot(canvas, value_axis(chart, /*from_zero=*/chart.metric != nullptr), kHeight);
  const Box& area = plot.box();
  if (chart.metric == nullptr) {
    canvas.path(fmt::format("M{} {:.1f}H{:.1f}", area.left, plot.y(1), area.right()), kDashedLine);
  }
  const std::vector<double> xs = draw_positions(canvas, chart, area);
  std::vector<LegendEntry> legend;
  for (const Series& series : chart.series) {
    const Pen pen = pen_for(series, legend.size());
    draw_curve(canvas, chart, series, pen, xs, plot);
    legend.push_back(legend_entry(canvas, series.name, pen));
  }
  canvas.legend(chart.series_title, legend);
  return canvas.finish();
}

}  // namespace gpusim::chart
