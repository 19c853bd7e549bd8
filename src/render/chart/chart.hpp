// Charts, each as a whole SVG file. Marks differ in shape, position or wording as well as in
// colour. No name is cut or left out: it is wrapped, or the chart grows. The functions escape all
// text, which must be printable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/results.hpp"
#include "render/labels/labels.hpp"

namespace gpusim::chart {

/// How many curves have a colour of their own.
constexpr std::size_t kMostColours = 7;

struct Datum {
  std::optional<double> value;
  std::string bottleneck;
  std::optional<gpusim::Interval> interval;  ///< If the value is an estimate.
};

struct Series {
  std::string name;
  bool is_mean = false;
  std::vector<Datum> data;  ///< One for each of the chart's labels.
};

/// A table of values, with a row for each series and a column for each label.
struct Chart {
  std::string title;
  std::vector<std::string> remarks;
  Label x_title;  ///< What the labels are values of.
  std::vector<std::string> labels;
  std::vector<double> positions;  ///< Each label's x value, ascending. Only curves need them.
  Label series_title;             ///< What the series' names are values of, if anything.
  std::vector<Series> series;
  const MetricDefinition* metric = nullptr;  ///< What the values are; null for speed-ups.
};

/// A curve for each series. Those that share a colour differ in their markers and dashes.
std::string draw_curves(const Chart& chart);
/// A group for each series, with a bar for each label.
std::string draw_bars(const Chart& chart);
/// A row of speed-ups for each series.
std::string draw_heat_map(const Chart& chart);
/// A row of bottlenecks for each series.
std::string draw_bottleneck_map(const Chart& chart);

struct Point {
  double x = 0;
  double y = 0;
  std::string tooltip;
};

struct PointSeries {
  std::string name;
  std::vector<Point> points;
};

/// At most three series of points on two numeric axes.
struct XyChart {
  std::string title;
  Label x_title;
  Label y_title;
  std::vector<PointSeries> series;
};

/// An SVG file in two parts, so that a page with many charts can store equal frames once.
struct SplitSvg {
  std::string frame;  ///< The start of the file: the title, the axes and the legend.
  std::string data;   ///< The rest of it.
};

/// A line through each series. The axes start at 0, and reach `corner` and every point.
SplitSvg draw_lines(const XyChart& chart, const Point& corner);

/// Has the titles of a plot of simulated against measured values, and no series yet.
XyChart parity_chart(const std::string& title, const std::string& unit);

enum class Scale : std::uint8_t { Linear, Percent, Logarithmic };

/// A scatter plot with equal axes and the diagonal x = y. A logarithmic one cannot show zeros, and
/// says how many it leaves out.
std::string draw_parity_plot(const XyChart& chart, Scale scale);

/// Rates are in flops and bytes a second.
struct Roofline {
  struct Ceiling {
    std::string name;
    double rate = 0;
  };
  /// A level of memory.
  struct Slope {
    std::string name;
    double bandwidth = 0;
    std::optional<Point> kernel;  ///< Its intensity at that level, and its rate.
  };

  std::vector<Ceiling> ceilings;  ///< At least one.
  std::vector<Slope> slopes;      ///< At most three.
};

/// Both axes are logarithmic. The frame has the roofs, and the data are the kernel's points.
SplitSvg draw_roofline(const Roofline& roofline);

/// A part of a track, in percent of its length.
struct Interval {
  double start = 0;
  double length = 0;
};

struct IntervalSeries {
  std::string name;        ///< The tooltip of its intervals.
  std::size_t colour = 0;  ///< 0, 1 or 2, as for the series of an XyChart.
  bool pale = false;
  std::vector<Interval> intervals;
};

/// One row of a Gantt chart. It has no text, so a page can stretch it to any width.
std::string draw_track(const std::string& name, const std::vector<IntervalSeries>& series);

}  // namespace gpusim::chart
