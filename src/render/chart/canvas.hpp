// The SVG document that a chart is drawn on. Colours are given as attributes, which drawing
// programs and LaTeX read. The classes beside them let pages/chart.css follow a page's dark scheme.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "render/chart/chart.hpp"
#include "render/chart/lettering.hpp"

namespace gpusim::chart {

/// A phone's screen, less a page's margins, shows text of kFontSize at 11 pixels in a chart of this
/// width. A chart is wider only if its columns need that. pages/chart.js has the same figure.
constexpr double kUsualWidth = 390;
constexpr double kMargin = 6;
constexpr std::string_view kGridLine = R"(class="rule" stroke="#dfe3e8")";
constexpr std::string_view kFaintLine = R"(class="faint-line" stroke="#525a66")";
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
  Font font;
  bool quiet = false;
  bool upwards = false;  ///< Turned to be read from the bottom up.
  double room = 0;       ///< If not 0, the text is wrapped to this width.
};

struct LegendEntry {
  std::string name;
  std::function<void(double x, double y)> draw_sample;  ///< Centred there, at most 24 by 16.
};

class Canvas {
 public:
  /// Draws the title and the remarks at the top.
  Canvas(const std::string& title, const std::vector<std::string>& remarks,
         double width = kUsualWidth);

  double width() const { return width_; }
  /// The y below everything drawn so far, where the next part goes.
  double bottom() const { return bottom_; }
  void extend_to(double y) { bottom_ = y; }

  /// `y` is the middle of the lines; of upwards text, `x` is.
  void text(double x, double y, std::string_view words, const TextStyle& style = {});
  /// `style` is a list of SVG attributes.
  void path(std::string_view commands, std::string_view style, std::string_view tooltip = {});
  void box(const Box& box, std::string_view style, std::string_view tooltip = {});
  /// Markup that draws nothing itself, such as a pattern.
  void define(std::string_view markup);

  // Each of these three draws at the bottom, and extends the canvas.
  void paragraph(std::string_view words, TextStyle style);
  /// Centred on `x` as far as the edges allow. Its tooltip is the label's key.
  void axis_title(const Label& label, double x = 0, std::string_view addition = {});
  void legend(const Label& heading, const std::vector<LegendEntry>& entries);

  /// The file without its closing tag.
  std::string opening() const;
  std::string finish() const { return opening() + "</svg>\n"; }

 private:
  double inner_width() const { return width_ - 2 * kMargin; }

  std::string title_;
  double width_;
  double bottom_ = kMargin;
  std::string body_;
};

/// Names the series, the label, the value and the bottleneck of one datum.
std::string tooltip_for(const Chart& chart, const Series& series, std::size_t label);

}  // namespace gpusim::chart
