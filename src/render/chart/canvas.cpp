#include "render/chart/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/margins.hpp"

namespace gpusim::chart {
namespace {

constexpr double kLineHeight = 18;
/// The mean width of a letter as a share of the font size, with room for fonts wider than
/// Helvetica.
constexpr double kLetterWidth = 0.57;

std::string element_end(std::string_view tag, std::string_view tooltip) {
  return tooltip.empty() ? "/>\n"
                         : fmt::format("><title>{}</title></{}>\n", escape_markup(tooltip), tag);
}

}  // namespace

Canvas::Canvas(const std::string& title, const std::vector<std::string>& remarks, double width)
    : title_(title), width_(width) {
  paragraph(title, {.anchor = "start", .size = 15, .bold = true});
  for (const std::string& remark : remarks) {
    paragraph(remark, {.anchor = "start", .size = 11, .quiet = true});
  }
  bottom_ += 14;
}

void Canvas::paragraph(std::string_view words, const TextStyle& style) {
  const auto letters =
      static_cast<std::size_t>((width_ - 2 * kMargin) / text_width("n", style.size));
  const std::string lines = wrap("", words, letters);
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) {
      text(kMargin, bottom_ + style.size / 2, line, style);
      bottom_ += style.size + 5;
    }
  }
}

void Canvas::text(double x, double y, std::string_view words, const TextStyle& style) {
  constexpr double kMiddleToBaseline = 0.35;
  body_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}" {}{}{}>{}</text>)"
      "\n",
      x, y + kMiddleToBaseline * style.size, style.anchor, style.size,
      style.quiet ? R"(class="faint" fill="#525a66")" : R"(class="ink" fill="#16191f")",
      style.bold ? R"( font-weight="bold")" : "",
      style.rotation == 0
          ? ""
          : fmt::format(" transform=\"rotate({} {:.1f} {:.1f})\"", style.rotation, x, y),
      escape_markup(words));
}

void Canvas::path(std::string_view commands, std::string_view style, std::string_view tooltip) {
  body_ += fmt::format(R"(<path d="{}" {}{})", commands, style, element_end("path", tooltip));
}

void Canvas::box(const Box& box, std::string_view style, std::string_view tooltip) {
  body_ +=
      fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}{})", box.left,
                  box.top, box.width, box.height, style, element_end("rect", tooltip));
}

void Canvas::legend(std::string_view heading, const std::vector<LegendEntry>& entries) {
  constexpr double kSampleWidth = 28;
  constexpr double kGap = 12;
  double x = kMargin;
  double y = bottom_ + kLineHeight;
  if (!heading.empty()) {
    text(x, y, heading, {.anchor = "start", .quiet = true});
    x += text_width(heading) + kGap;
  }
  for (const LegendEntry& entry : entries) {
    const std::string name = short_label(entry.name);
    const double width = kSampleWidth + text_width(name);
    if (x + width > width_ - kMargin) {
      x = kMargin;
      y += kLineHeight;
    }
    entry.draw_sample(x + kSampleWidth / 2 - 2, y);
    text(x + kSampleWidth, y, name, {.anchor = "start"});
    x += width + kGap;
  }
  bottom_ = y + kLineHeight / 2;
}

void Canvas::x_labels(const std::vector<double>& xs, const std::vector<std::string>& labels) {
  double free_from = std::numeric_limits<double>::lowest();
  for (std::size_t label = 0; label < labels.size(); ++label) {
    const double half = text_width(labels[label]) / 2 + 3;
    if (xs[label] - half >= free_from) {
      text(xs[label], bottom_ + 12, labels[label], {.quiet = true});
      free_from = xs[label] + half;
    }
  }
  bottom_ += 20;
}

void Canvas::x_names(const std::vector<double>& xs, const std::vector<std::string>& names,
                     double room) {
  const double widest = widest_text(names);
  const bool fits = widest + 4 <= room;
  // A slanted name reaches to the left, and must stay on the canvas.
  const double rotation = 0.77 * text_width(short_label(names.front())) < xs.front() ? -40 : -65;
  for (std::size_t name = 0; name < names.size(); ++name) {
    text(xs[name], bottom_ + (fits ? 12 : 8), short_label(names[name]),
         fits ? TextStyle{} : TextStyle{.anchor = "end", .rotation = rotation});
  }
  bottom_ += fits ? 20 : 14 + widest * std::sin(-rotation * M_PI / 180);
}

void Canvas::x_title(double x, std::string_view title) {
  if (!title.empty()) {
    text(x, bottom_ + 10, title);
    bottom_ += kLineHeight;
  }
}

std::string Canvas::opening() const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif" role="img" )"
      R"(aria-label="{2}">
<rect class="paper" width="{0:.0f}" height="{1:.0f}" fill="#fff"/>
{3})",
      width_, bottom_ + 10, escape_markup(title_), body_);
}

double text_width(std::string_view words, double size) {
  return static_cast<double>(width_of(words)) * size * kLetterWidth;
}

double widest_text(const std::vector<std::string>& texts) {
  double widest = 0;
  for (const std::string& text : texts) {
    widest = std::max(widest, text_width(short_label(text)));
  }
  return widest;
}

std::string short_label(std::string_view name) {
  constexpr std::size_t kLongestLabel = 30;
  return fit(name, kLongestLabel);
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
  return fmt::format("{}{}, {}={}: {}{}",
                     chart.series_title.empty() ? "" : chart.series_title + "=", series.name,
                     chart.x_title, chart.labels[label], value,
                     datum.bottleneck.empty() ? "" : ", bound by " + datum.bottleneck);
}

}  // namespace gpusim::chart
