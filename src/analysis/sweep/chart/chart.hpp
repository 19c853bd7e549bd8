// Four ways to draw a table of figures, each as a whole SVG file. Marks differ in shape, place or
// wording as well as in colour.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim::sweep {

/// As many curves, and bars in a group, as can be told apart.
constexpr std::size_t kMostColours = 7;
constexpr std::size_t kMostBars = 8;

struct Datum {
  std::optional<double> value;
  std::string bottleneck;
};

struct Series {
  std::string name;
  bool is_mean = false;
  std::vector<Datum> data;  ///< One for each of the chart's labels.
};

/// All of its text must be printable.
struct Chart {
  std::string title;
  std::vector<std::string> remarks;
  std::string across;  ///< What the labels are values of.
  std::vector<std::string> labels;
  std::vector<double> amounts;  ///< Where each label lies, ascending. Only curves need them.
  std::string between;          ///< What the series' names are values of, if anything.
  std::vector<Series> series;
  const MetricDefinition* metric = nullptr;  ///< What the values are; null for speed-ups.
};

/// A curve for each series. If there are more than kMostColours, only the mean stands out.
std::string draw_curves(const Chart& chart);
/// A group for each series, with a bar for each of at most kMostBars labels.
std::string draw_bars(const Chart& chart);
/// A row for each series, of speed-ups.
std::string draw_heat_map(const Chart& chart);
std::string draw_bottleneck_map(const Chart& chart);

}  // namespace gpusim::sweep
