// Line charts, parity plots, rooflines and Gantt tracks, which share three colours.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "render/chart/axes.hpp"

namespace gpusim::chart {
namespace {

/// Sets `currentColor`, which a page's dark scheme overrides through the class.
std::string colour_style(std::size_t series) {
  constexpr std::array kSeriesColours{"#0072b2", "#d55e00", "#16191f"};
  return fmt::format(R"(class="series-{}" color="{}")", series, kSeriesColours.at(series));
}

/// A page can hold thousands of these paths, so they use short relative steps. The positions are
/// rounded before they are subtracted, so that rounding errors do not add up.
std::string line_through(const std::vector<Point>& points, const PlotArea& plot,
                         const Axis& x_axis) {
  std::string commands;
  Point last;
  for (const Point& point : points) {
    const Point tenths{std::round(10 * plot.x(x_axis, point.x)), std::round(10 * plot.y(point.y))};
    commands += fmt::format("{:+g}{:+g}", (tenths.x - last.x) / 10, (tenths.y - last.y) / 10);
    last = tenths;
  }
  return commands.empty() ? "" : "m" + commands;
}

void draw_marker(Canvas& canvas, std::size_t series, const Point& centre) {
  constexpr std::array kShapes{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m0-5l5 5l-5 5l-5-5z",
                               "m-3.5-3.5h7v7h-7z"};
  canvas.path(fmt::format("M{:.1f} {:.1f}{}", centre.x, centre.y, kShapes.at(series)),
              colour_style(series) + R"( fill="currentColor" fill-opacity="0.75")", centre.tooltip);
}

/// Covers both coordinates of every point.
Axis parity_axis(const std::vector<PointSeries>& all_series, Scale scale) {
  std::vector<double> values;
  for (const PointSeries& series : all_series) {
    for (const Point& point : series.points) {
      values.insert(values.end(), {point.x, point.y});
    }
  }
  const double least = values.empty() ? 1 : std::ranges::min(values);
  const double most = values.empty() ? 1 : std::ranges::max(values);
  if (scale == Scale::Logarithmic) {
    return logarithmic_axis({}, least, most);
  }
  return scale == Scale::Percent ? linear_axis({}, "", 0, std::max(most, 100.0))
                                 : linear_axis({}, "", least, most > least ? most : least + 1);
}

/// The corners of a roofline's plot. Most kernels fit the usual ones, and so share a frame.
std::pair<Point, Point> range_of(const Roofline& roofline, double peak) {
  Point least{0.11, 0.0011 * peak};
  Point most{900, 1.5 * peak};
  for (const Roofline::Ceiling& ceiling : roofline.ceilings) {
    least.y = std::min(least.y, ceiling.rate / 4);
  }
  for (const Roofline::Slope& slope : roofline.slopes) {
    const Point kernel = slope.kernel.value_or(least);
    least = {std::min({least.x, kernel.x, peak / slope.bandwidth}), std::min(least.y, kernel.y)};
    most = {std::max({most.x, kernel.x, peak / slope.bandwidth}), std::max(most.y, kernel.y)};
  }
  return {least, most};
}

/// Each starts at the steepest slope. Equal ones have their names one below the other.
void draw_ceilings(Canvas& canvas, const PlotArea& plot, const Axis& x_axis, Roofline roofline) {
  const double fastest =
      std::ranges::max(roofline.slopes, {}, &Roofline::Slope::bandwidth).bandwidth;
  std::ranges::stable_sort(roofline.ceilings, std::greater(), &Roofline::Ceiling::rate);
  double name_y = -kLineHeight;
  for (const auto& [name, rate] : roofline.ceilings) {
    const double left = std::max(plot.box().left, plot.x(x_axis, rate / fastest));
    canvas.path(fmt::format("M{:.1f} {:.1f}H{:.1f}", left, plot.y(rate), plot.box().right()),
                R"(class="ink-line" stroke="#16191f" stroke-width="1.6")");
    const double above = plot.y(rate) - kLineHeight / 2 - 1;
    name_y = above < name_y + kLineHeight ? std::max(name_y + kLineHeight, above + kLineHeight + 3)
                                          : above;
    canvas.text(plot.box().right() - 3, name_y, name, {.anchor = "end"});
  }
}

}  // namespace

SplitSvg draw_roofline(const Roofline& roofline) {
  constexpr double kHeight = 240;
  const double peak = std::ranges::max(roofline.ceilings, {}, &Roofline::Ceiling::rate).rate;
  const auto [least, most] = range_of(roofline, peak);
  Canvas canvas("Attained and peak rates", {});
  const Axis x_axis = logarithmic_axis({"arithmetic intensity", "flop/B"}, least.x, most.x);
  const Axis y_axis = logarithmic_axis({"arithmetic rate", "flop/s"}, least.y, most.y);
  const PlotArea plot(canvas, y_axis, kHeight);
  plot.draw_x_axis(canvas, x_axis);
  draw_ceilings(canvas, plot, x_axis, roofline);

  std::vector<LegendEntry> legend;
  for (const Roofline::Slope& slope : roofline.slopes) {
    const std::size_t series = legend.size();
    const double first = std::max(x_axis.ticks.front(), y_axis.ticks.front() / slope.bandwidth);
    canvas.path(fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", plot.x(x_axis, first),
                            plot.y(first * slope.bandwidth), plot.x(x_axis, peak / slope.bandwidth),
                            plot.y(peak)),
                colour_style(series) + R"( stroke="currentColor" stroke-width="1.6")", slope.name);
    legend.push_back({slope.name, [&canvas, series](double x, double y) {
                        draw_marker(canvas, series, {x, y});
                      }});
  }
  canvas.legend({}, legend);

  std::string frame = canvas.opening();
  for (std::size_t series = 0; series < roofline.slopes.size(); ++series) {
    if (const std::optional<Point>& kernel = roofline.slopes[series].kernel) {
      draw_marker(canvas, series, {plot.x(x_axis, kernel->x), plot.y(kernel->y), kernel->tooltip});
    }
  }
  std::string points = canvas.finish().substr(frame.size());
  return {std::move(frame), std::move(points)};
}

SplitSvg draw_lines(const XyChart& chart, const Point& corner) {
  constexpr double kHeight = 140;
  constexpr std::array kDashes{"none", "6 3", "2 3"};
  constexpr std::string_view kStroke = R"(fill="none" stroke="currentColor" stroke-width="1.6")";
  Point most{std::max(corner.x, 1.0), std::max(corner.y, 1.0)};
  for (const PointSeries& series : chart.series) {
    for (const Point& point : series.points) {
      most = {std::max(most.x, point.x), std::max(most.y, point.y)};
    }
  }
  Canvas canvas(chart.title, {});
  const PlotArea plot(canvas, linear_axis(chart.y_title, "", 0, most.y), kHeight);
  const Axis x_axis = linear_axis(chart.x_title, "", 0, most.x);
  plot.draw_x_axis(canvas, x_axis);

  std::vector<LegendEntry> legend;
  std::string lines;
  for (const PointSeries& series : chart.series) {
    const std::string style = fmt::format(R"({} stroke-dasharray="{}")",
                                          colour_style(legend.size()), kDashes.at(legend.size()));
    lines += fmt::format("<path {} d=\"{}\"/>\n", style, line_through(series.points, plot, x_axis));
    legend.push_back({series.name, [&, style](double x, double y) {
                        canvas.path(fmt::format("M{:.1f} {:.1f}h22", x - 11, y),
                                    fmt::format("{} {}", style, kStroke));
                      }});
  }
  canvas.legend({}, legend);
  return {fmt::format("{}<g class=\"lines\" {}>\n", canvas.opening(), kStroke),
          lines + "</g></svg>\n"};
}

XyChart parity_chart(const std::string& title, const std::string& unit) {
  return {title, {"measured", unit}, {"simulated", unit}};
}

std::string draw_parity_plot(const XyChart& chart, Scale scale) {
  constexpr double kHeight = 320;
  std::vector<PointSeries> shown = chart.series;
  std::size_t zeros = 0;
  for (PointSeries& series : shown) {
    zeros += std::erase_if(series.points, [scale](const Point& point) {
      return scale == Scale::Logarithmic && std::min(point.x, point.y) <= 0;
    });
  }
  const std::string remark = zeros > 0 ? fmt::format("Not plotted, being zero: {}.", zeros) : "";
  Canvas canvas(chart.title, {remark});
  Axis axis = parity_axis(shown, scale);
  axis.title = chart.y_title;
  const PlotArea plot(canvas, axis, kHeight);
  axis.title = chart.x_title;
  plot.draw_x_axis(canvas, axis);
  const Box& area = plot.box();
  canvas.path(fmt::format("M{} {}L{} {}", area.left, area.bottom(), area.right(), area.top),
              kDashedLine);

  std::vector<LegendEntry> legend;
  for (std::size_t series = 0; series < shown.size(); ++series) {
    for (const Point& point : shown[series].points) {
      draw_marker(canvas, series, {plot.x(axis, point.x), plot.y(point.y), point.tooltip});
    }
    legend.push_back({shown[series].name, [&canvas, series](double x, double y) {
                        draw_marker(canvas, series, {x, y});
                      }});
  }
  if (legend.size() > 1) {
    canvas.legend({}, legend);
  }
  return canvas.finish();
}

std::string draw_track(const std::string& name, const std::vector<IntervalSeries>& series) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 1" preserveAspectRatio="none" )"
      R"(role="img" aria-label="{}">)",
      escape_markup(name));
  for (const IntervalSeries& each : series) {
    std::string outline;
    for (const auto& [start, length] : each.intervals) {
      outline += fmt::format("M{0:.2f} 0h{1:.2f}v1h-{1:.2f}z", start, length);
    }
    svg += fmt::format(R"(<path {} fill="currentColor"{} d="{}"><title>{}</title></path>)",
                       colour_style(each.colour), each.pale ? R"( opacity="0.35")" : "", outline,
                       escape_markup(each.name));
  }
  return svg + "</svg>\n";
}

}  // namespace gpusim::chart
