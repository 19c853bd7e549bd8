#include "render/chart/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/margins.hpp"

namespace gpusim::chart {
namespace {

/// Where there is room, a chart is shown this much larger than it is drawn.
constexpr double kZoom = 1.25;

std::string element_end(std::string_view tag, std::string_view tooltip) {
  return tooltip.empty() ? "/>\n"
                         : fmt::format("><title>{}</title></{}>\n", escape_markup(tooltip), tag);
}

/// Lines keep their last space, so that a search or a screen reader finds the whole text. Each is
/// moved to make up for the room that the space takes.
std::string spans_of(const std::vector<std::string>& lines, double x, const TextStyle& style) {
  const double space = 0.3 * style.font.size * (style.anchor == "middle" ? 0.5 : 1);
  std::string spans;
  for (const std::string& line : lines) {
    const bool is_shifted = line.ends_with(' ') && style.anchor != "start";
    spans += fmt::format(R"(<tspan x="{:.1f}" dy="{:g}">{}</tspan>)", is_shifted ? x + space : x,
                         spans.empty() ? 0 : kLineHeight * style.font.size / kFontSize,
                         escape_markup(line));
  }
  return spans;
}

}  // namespace

Canvas::Canvas(const std::string& title, const std::vector<std::string>& remarks, double width)
    : title_(title), width_(std::ceil(width)) {
  paragraph(title, {.font = {.size = 14, .bold = true}});
  bottom_ += 2;
  for (const std::string& remark : remarks) {
    paragraph(remark, {.quiet = true});
  }
  bottom_ += 8;
}

void Canvas::text(double x, double y, std::string_view words, const TextStyle& style) {
  constexpr double kMiddleToBaseline = 0.35;
  const std::vector<std::string> lines =
      style.room > 0 ? lines_of(words, style.room, style.font) : std::vector{std::string(words)};
  if (words.empty()) {
    return;
  }
  const double rise =
      static_cast<double>(lines.size() - 1) / 2 * kLineHeight * style.font.size / kFontSize;
  body_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}" {}{}{}>{}</text>)"
      "\n",
      x, y - rise + kMiddleToBaseline * style.font.size, style.anchor, style.font.size,
      style.quiet ? R"(class="faint" fill="#525a66")" : R"(class="ink" fill="#16191f")",
      style.font.bold ? R"( font-weight="bold")" : "",
      style.upwards ? fmt::format(" transform=\"rotate(-90 {:.1f} {:.1f})\"", x, y) : "",
      lines.size() == 1 ? escape_markup(words) : spans_of(lines, x, style));
}

void Canvas::path(std::string_view commands, std::string_view style, std::string_view tooltip) {
  body_ += fmt::format(R"(<path d="{}" {}{})", commands, style, element_end("path", tooltip));
}

void Canvas::box(const Box& box, std::string_view style, std::string_view tooltip) {
  body_ +=
      fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}{})", box.left,
                  box.top, box.width, box.height, style, element_end("rect", tooltip));
}

void Canvas::define(std::string_view markup) {
  body_ += fmt::format("<defs>{}</defs>\n", markup);
}

void Canvas::paragraph(std::string_view words, TextStyle style) {
  style.anchor = "start";
  style.room = inner_width();
  const double height = height_of(words, style.room, style.font);
  text(kMargin, bottom_ + height / 2, words, style);
  bottom_ += height;
}

void Canvas::axis_title(const Label& label, double x, std::string_view addition) {
  if (label.words.empty()) {
    return;
  }
  const std::string words = label.title().append(addition);
  const double half = text_width(words) / 2;
  bottom_ += 3;
  if (!label.key.empty()) {
    body_ += fmt::format(R"(<g class="keyed"><title>{}</title>)", escape_markup(label.key));
  }
  if (2 * half > inner_width() || x - half < kMargin) {
    paragraph(words, {});
  } else {
    text(std::min(x, width_ - kMargin - half), bottom_ + kLineHeight / 2, words);
    bottom_ += kLineHeight;
  }
  body_ += label.key.empty() ? "" : "</g>\n";
}

void Canvas::legend(const Label& heading, const std::vector<LegendEntry>& entries) {
  constexpr double kSampleWidth = 28;
  constexpr double kGap = 10;
  constexpr double kLeading = 4;
  const double room = inner_width() - kSampleWidth;
  bottom_ += 6;
  axis_title(heading);
  double x = width_;
  double top = bottom_;
  for (const LegendEntry& entry : entries) {
    const double width = kSampleWidth + text_width(entry.name);
    const double height = std::max(kLineHeight, height_of(entry.name, room));
    if (x + width > width_ - kMargin) {
      x = kMargin;
      top = bottom_ + kLeading;
      bottom_ = top + height;
    }
    entry.draw_sample(x + kSampleWidth / 2 - 2, top + kLineHeight / 2);
    text(x + kSampleWidth, top + height / 2, entry.name, {.anchor = "start", .room = room});
    x += width + kGap;
  }
}

std::string Canvas::opening() const {
  const double height = std::ceil(bottom_ + kMargin);
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{4:g}" height="{5:g}" )"
                     R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif" )"
                     R"(text-rendering="geometricPrecision" role="img" aria-label="{2}">
<rect class="paper" width="{0:.0f}" height="{1:.0f}" fill="#fff"/>
{3})",
                     width_, height, escape_markup(title_), body_, kZoom * width_, kZoom * height);
}

std::string tooltip_for(const Chart& chart, const Series& series, std::size_t label) {
  const Datum& datum = series.data[label];
  std::string value = "no result";
  if (datum.value) {
    value = with_range({*datum.value, datum.interval}, [&chart](double number) {
      return chart.metric != nullptr ? format_metric(chart.metric->unit, number)
                                     : fmt::format("{:.3f}×", number);
    });
  }
  return fmt::format("{}, {}: {}{}", chart.series_title.setting(series.name),
                     chart.x_title.setting(chart.labels[label]), value,
                     datum.bottleneck.empty() ? "" : ", bound by " + datum.bottleneck);
}

}  // namespace gpusim::chart
