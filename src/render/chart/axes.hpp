#pragma once

#include <string>
#include <vector>

#include "render/chart/canvas.hpp"

namespace gpusim::chart {

/// A numeric axis, which runs from its first tick to its last.
struct Axis {
  Label title;
  std::string unit;  ///< Follows the number at each tick.
  std::vector<double> ticks;
  bool is_logarithmic = false;
  double unit_size = 1;  ///< The value for which a label says 1.

  /// 0 at the first tick and 1 at the last.
  double fraction(double value) const;
  /// "2.5k", "50%".
  std::string label(double tick) const;
  std::vector<std::string> labels() const;
};

/// Has round ticks and covers the range, which must not be empty.
Axis linear_axis(Label title, std::string unit, double least, double most);
/// The same for values above 0.
Axis logarithmic_axis(Label title, double least, double most);

/// Covers the chart's values, and for speed-ups the baseline's.
Axis value_axis(const Chart& chart, bool from_zero);

/// The rectangle that holds the data.
class PlotArea {
 public:
  /// Draws the y axis, under its title, at the bottom of the canvas, and extends the canvas.
  PlotArea(Canvas& canvas, Axis y_axis, double height);

  const Box& box() const { return box_; }
  double x(const Axis& axis, double value) const {
    return box_.left + axis.fraction(value) * box_.width;
  }
  double y(double value) const { return box_.bottom() - y_axis_.fraction(value) * box_.height; }
  void draw_x_axis(Canvas& canvas, const Axis& x_axis) const;
  /// Draws nothing unless the datum is an estimate. `line` has the attributes of the stroke.
  void draw_error_bar(Canvas& canvas, double x, const Datum& datum, const std::string& line) const;

 private:
  Axis y_axis_;
  Box box_;
};

}  // namespace gpusim::chart
