#include "sweep/chart/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/markup.hpp"

namespace gpusim::sweep {
namespace {

constexpr double kLineHeight = 18;
/// On average, as a share of the font's size, with room for a wider font than Helvetica.
constexpr double kLetterWidth = 0.57;

std::string element_end(std::string_view tag, std::string_view tip) {
  return tip.empty() ? "/>\n" : fmt::format("><title>{}</title></{}>\n", escape_markup(tip), tag);
}

/// 1, 2, 2.5 or 5 times a power of ten, that cuts the span into at most six.
double round_step(double span) {
  const double rough = span / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1.0, 2.0, 2.5, 5.0}) {
    if (factor * power >= rough) {
      return factor * power;
    }
  }
  return 10 * power;
}

std::string tick_label(double value, const MetricDefinition* metric) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  if (metric == nullptr) {
    return fmt::format("{:.5g}×", value);
  }
  std::size_t prefix = 0;
  for (; value >= 1000 && prefix + 1 < kPrefixes.size(); ++prefix) {
    value /= 1000;
  }
  return fmt::format("{:.5g}{}{}", value, kPrefixes.at(prefix),
                     metric->unit == MetricUnit::Percent ? "%" : "");
}

/// What a scale has to show: the data, and the baseline's speed-up of 1.
std::pair<double, double> span_of(const Chart& chart, bool from_zero) {
  // A scale that magnified a change of a thousandth would make it look like a finding.
  constexpr double kLeastSpan = 0.1;
  double low = from_zero ? 0 : 1;
  double high = 1;
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      low = std::min(low, datum.value.value_or(low));
      high = std::max(high, datum.value.value_or(high));
    }
  }
  const double lacking = std::max(0.0, kLeastSpan - (high - low));
  return {low - lacking / 2, high + lacking / 2};
}

}  // namespace

Canvas::Canvas(const Chart& chart, double width) : title_(chart.title), width_(width) {
  paragraph(chart.title, {.anchor = "start", .size = 15, .bold = true});
  for (const std::string& remark : chart.remarks) {
    paragraph(remark, {.anchor = "start", .size = 11, .quiet = true});
  }
  foot_ += 14;
}

void Canvas::paragraph(std::string_view words, const TextLook& look) {
  const auto letters =
      static_cast<std::size_t>((width_ - 2 * kMargin) / text_width("n", look.size));
  const std::string lines = wrap("", words, letters);
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) {
      text(kMargin, foot_ + look.size / 2, line, look);
      foot_ += look.size + 5;
    }
  }
}

void Canvas::text(double x, double y, std::string_view words, const TextLook& look) {
  constexpr double kMiddleToBaseline = 0.35;
  body_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}" {}{}{}>{}</text>)"
      "\n",
      x, y + kMiddleToBaseline * look.size, look.anchor, look.size,
      look.quiet ? R"(class="faint" fill="#525a66")" : R"(class="ink" fill="#16191f")",
      look.bold ? R"( font-weight="bold")" : "",
      look.turn == 0 ? "" : fmt::format(" transform=\"rotate({} {:.1f} {:.1f})\"", look.turn, x, y),
      escape_markup(words));
}

void Canvas::path(std::string_view steps, std::string_view look, std::string_view tip) {
  body_ += fmt::format(R"(<path d="{}" {}{})", steps, look, element_end("path", tip));
}

void Canvas::box(const Box& box, std::string_view look, std::string_view tip) {
  body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}{})",
                       box.left, box.top, box.width, box.height, look, element_end("rect", tip));
}

void Canvas::legend(std::string_view heading, const std::vector<LegendEntry>& entries) {
  constexpr double kSampleWidth = 28;
  constexpr double kGap = 12;
  double x = kMargin;
  double y = foot_ + kLineHeight;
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
  foot_ = y + kLineHeight / 2;
}

void Canvas::labels_across(const std::vector<double>& places,
                           const std::vector<std::string>& labels) {
  double free_from = std::numeric_limits<double>::lowest();
  for (std::size_t label = 0; label < labels.size(); ++label) {
    const double half = text_width(labels[label]) / 2 + 3;
    if (places[label] - half >= free_from) {
      text(places[label], foot_ + 12, labels[label], {.quiet = true});
      free_from = places[label] + half;
    }
  }
  foot_ += 20;
}

void Canvas::names_across(const std::vector<double>& places, const std::vector<std::string>& names,
                          double room) {
  const double widest = widest_text(names);
  const bool fits = widest + 4 <= room;
  // A slanted name reaches to the left, and must stay on the canvas.
  const double turn = 0.77 * text_width(short_label(names.front())) < places.front() ? -40 : -65;
  for (std::size_t name = 0; name < names.size(); ++name) {
    text(places[name], foot_ + (fits ? 12 : 8), short_label(names[name]),
         fits ? TextLook{} : TextLook{.anchor = "end", .turn = turn});
  }
  foot_ += fits ? 20 : 14 + widest * std::sin(-turn * M_PI / 180);
}

void Canvas::title_across(double x, std::string_view title) {
  if (!title.empty()) {
    text(x, foot_ + 10, title);
    foot_ += kLineHeight;
  }
}

std::string Canvas::finish() const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif" role="img" )"
      R"(aria-label="{2}">
<rect class="paper" width="{0:.0f}" height="{1:.0f}" fill="#fff"/>
{3}</svg>
)",
      width_, foot_ + 10, escape_markup(title_), body_);
}

ValueScale::ValueScale(Canvas& canvas, const Chart& chart, bool from_zero) {
  constexpr double kScaleWidth = 72;
  area_ = {kScaleWidth, canvas.foot(), canvas.width() - kScaleWidth - kMargin, kPlotHeight};
  const auto [least, most] = span_of(chart, from_zero);
  const double step = round_step(most - least);
  const auto first = std::llround(std::floor(least / step));
  const auto last = std::llround(std::ceil(most / step));
  low_ = static_cast<double>(first) * step;
  high_ = static_cast<double>(last) * step;
  for (auto tick = first; tick <= last; ++tick) {
    const double value = static_cast<double>(tick) * step;
    canvas.path(fmt::format("M{} {:.1f}H{:.1f}", area_.left, y(value), area_.right()),
                R"(class="rule" stroke="#dfe3e8")");
    canvas.text(area_.left - 6, y(value), tick_label(value, chart.metric),
                {.anchor = "end", .quiet = true});
  }
  canvas.text(kMargin + 2, area_.top + area_.height / 2,
              chart.metric != nullptr ? chart.metric->key : "speed-up", {.turn = -90});
  canvas.extend_to(area_.bottom());
}

double ValueScale::y(double value) const {
  return area_.bottom() - (value - low_) / (high_ - low_) * area_.height;
}

void ValueScale::draw_baseline(Canvas& canvas) const {
  canvas.path(fmt::format("M{} {:.1f}H{:.1f}", area_.left, y(1), area_.right()),
              R"(class="faint-line" stroke="#525a66" stroke-dasharray="4 3")");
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

std::vector<std::string> series_names(const Chart& chart) {
  std::vector<std::string> names(chart.series.size());
  std::ranges::transform(chart.series, names.begin(), &Series::name);
  return names;
}

std::string tip_for(const Chart& chart, const Series& series, std::size_t label) {
  const Datum& datum = series.data[label];
  std::string value = "no result";
  if (datum.value) {
    value = chart.metric != nullptr ? format_metric(chart.metric->unit, *datum.value)
                                    : fmt::format("{:.3f}×", *datum.value);
  }
  return fmt::format("{}{}, {}={}: {}{}", chart.between.empty() ? "" : chart.between + "=",
                     series.name, chart.across, chart.labels[label], value,
                     datum.bottleneck.empty() ? "" : ", bound by " + datum.bottleneck);
}

}  // namespace gpusim::sweep
