#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/lists.hpp"
#include "render/chart/axes.hpp"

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

Pen pen_for(const Series& series, std::size_t place, bool is_crowded) {
  if (series.is_mean) {
    return {R"(class="ink-line" stroke="#16191f" stroke-width="3")",
            R"(class="ink" fill="#16191f")", kDot};
  }
  if (is_crowded) {
    return {R"(stroke="#8b95a3" stroke-opacity="0.7")", R"(fill="#8b95a3" fill-opacity="0.7")",
            kDot};
  }
  return {fmt::format(R"(stroke="{}" stroke-width="1.8")", kColours.at(place)),
          fmt::format(R"(fill="{}")", kColours.at(place)), kMarkers.at(place)};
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
  constexpr std::size_t kMostMarkers = 40;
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

}  // namespace

std::string draw_curves(const Chart& chart) {
  constexpr double kInset = 18;
  Canvas canvas(chart.title, chart.remarks, kDefaultWidth);
  const PlotArea plot(canvas, chart, /*from_zero=*/chart.metric != nullptr);
  const Box& area = plot.box();
  const bool is_logarithmic = suits_logarithms(chart.positions);
  std::vector<double> xs;
  for (const double share : shares_of(chart.positions, is_logarithmic)) {
    xs.push_back(area.left + kInset + share * (area.width - 2 * kInset));
    canvas.path(fmt::format("M{:.1f} {:.1f}v4", xs.back(), area.bottom()),
                R"(class="faint-line" stroke="#525a66")");
  }
  canvas.x_labels(xs, chart.labels);
  canvas.x_title(area.left + area.width / 2,
                 chart.x_title + (is_logarithmic ? " (logarithmic scale)" : ""));

  const std::size_t count = std::ranges::count(chart.series, false, &Series::is_mean);
  const bool is_crowded = count > kMostColours;
  std::vector<LegendEntry> legend;
  for (std::size_t place = 0; place < chart.series.size(); ++place) {
    const Series& series = chart.series[place];
    const Pen pen = pen_for(series, place, is_crowded);
    draw_curve(canvas, chart, series, pen, xs, plot);
    if (series.is_mean || !is_crowded) {
      legend.push_back(legend_entry(canvas, series.name, pen));
    } else if (place == 0) {
      legend.push_back(legend_entry(canvas, fmt::format("each of {} traces", count), pen));
    }
  }
  canvas.legend(chart.series_title, legend);
  return canvas.finish();
}

}  // namespace gpusim::chart
