// What the charts have in common. Looks are given as attributes, which drawing programs and LaTeX
// read; the classes beside them let report/pages/plots.css follow a page's dark scheme.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sweep/chart/chart.hpp"

namespace gpusim::sweep {

constexpr double kUsualWidth = 640;
constexpr double kMargin = 16;
/// From the top of the data's area to its foot.
constexpr double kPlotHeight = 250;

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct TextLook {
  std::string_view anchor = "middle";
  double size = 12;
  bool quiet = false;
  bool bold = false;
  double turn = 0;  ///< Degrees, clockwise.
};

struct LegendEntry {
  std::string name;
  std::function<void(double x, double y)> draw_sample;  ///< About that point, 24 wide at most.
};

class Canvas {
 public:
  /// Starts with the chart's title and remarks.
  Canvas(const Chart& chart, double width);

  double width() const { return width_; }
  /// Where there is room for the next part.
  double foot() const { return foot_; }
  void extend_to(double y) { foot_ = y; }

  /// `y` is the middle of the line.
  void text(double x, double y, std::string_view words, const TextLook& look = {});
  /// `look` is attributes. A `tip` shows under the pointer.
  void path(std::string_view steps, std::string_view look, std::string_view tip = {});
  void box(const Box& box, std::string_view look, std::string_view tip = {});
  /// In rows, at the foot.
  void legend(std::string_view heading, const std::vector<LegendEntry>& entries);
  /// At the foot, at these places from the left. Some are left out if they would overlap.
  void labels_across(const std::vector<double>& places, const std::vector<std::string>& labels);
  /// The same with none left out: they are slanted if they are wider than `room`.
  void names_across(const std::vector<double>& places, const std::vector<std::string>& names,
                    double room);
  void title_across(double x, std::string_view title);

  std::string finish() const;

 private:
  void paragraph(std::string_view words, const TextLook& look);

  std::string title_;
  double width_;
  double foot_ = 12;
  std::string body_;
};

/// The area of curves or bars, with a scale up its side.
class ValueScale {
 public:
  /// Draws itself at the canvas' foot, and moves the foot below.
  ValueScale(Canvas& canvas, const Chart& chart, bool from_zero);

  const Box& area() const { return area_; }
  double y(double value) const;
  /// Across the area, at a speed-up of 1.
  void draw_baseline(Canvas& canvas) const;

 private:
  Box area_;
  double low_ = 0;
  double high_ = 1;
};

/// About how wide it is drawn.
double text_width(std::string_view words, double size = 12);
double widest_text(const std::vector<std::string>& texts);
/// Cut to a length that leaves room for the data.
std::string short_label(std::string_view name);
std::vector<std::string> series_names(const Chart& chart);
/// Says all about one datum.
std::string tip_for(const Chart& chart, const Series& series, std::size_t label);

}  // namespace gpusim::sweep
