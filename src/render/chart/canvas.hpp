// The SVG document that a chart is drawn on. Colours are given as attributes, which drawing
// programs and LaTeX read. The classes beside them let pages/chart.css follow a page's dark scheme.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "render/chart/chart.hpp"

namespace gpusim::chart {

constexpr double kDefaultWidth = 640;
constexpr double kMargin = 16;
constexpr std::string_view kGridLine = R"(class="rule" stroke="#dfe3e8")";
constexpr std::string_view kDashedLine =
    R"(class="faint-line" stroke="#525a66" stroke-dasharray="4 3")";

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct TextStyle {
  std::string_view anchor = "middle";
  double size = 12;
  bool quiet = false;
  bool bold = false;
  double rotation = 0;  ///< Degrees, clockwise.
};

struct LegendEntry {
  std::string name;
  std::function<void(double x, double y)> draw_sample;  ///< Centred there, at most 24 wide.
};

class Canvas {
 public:
  /// Draws the title and the remarks at the top.
  Canvas(const std::string& title, const std::vector<std::string>& remarks, double width);

  double width() const { return width_; }
  /// The y below everything drawn so far, where the next part goes.
  double bottom() const { return bottom_; }
  void extend_to(double y) { bottom_ = y; }

  /// `y` is the middle of the line.
  void text(double x, double y, std::string_view words, const TextStyle& style = {});
  /// `style` is a list of SVG attributes.
  void path(std::string_view commands, std::string_view style, std::string_view tooltip = {});
  void box(const Box& box, std::string_view style, std::string_view tooltip = {});

  // Each of these four draws at the bottom, and extends the canvas.
  void legend(std::string_view heading, const std::vector<LegendEntry>& entries);
  /// Leaves out the labels that would overlap.
  void x_labels(const std::vector<double>& xs, const std::vector<std::string>& labels);
  /// Leaves out none, but slants the names if one is wider than `room`.
  void x_names(const std::vector<double>& xs, const std::vector<std::string>& names, double room);
  void x_title(double x, std::string_view title);

  /// The file without its closing tag.
  std::string opening() const;
  std::string finish() const { return opening() + "</svg>\n"; }

 private:
  void paragraph(std::string_view words, const TextStyle& style);

  std::string title_;
  double width_;
  double bottom_ = 12;
  std::string body_;
};

/// An estimate, since the font is the viewer's.
double text_width(std::string_view words, double size = 12);
double widest_text(const std::vector<std::string>& texts);
/// Cut to a length that leaves room for the data.
std::string short_label(std::string_view name);
/// Names the series, the label, the value and the bottleneck of one datum.
std::string tooltip_for(const Chart& chart, const Series& series, std::size_t label);

}  // namespace gpusim::chart
