#include "render/chart/x_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/lists.hpp"

namespace gpusim::chart {
namespace {

constexpr double kLabelGap = 6;

/// Middles near `xs` for things of these widths, in order and apart, between the canvas' margins.
std::vector<double> moved_apart(const Canvas& canvas, const std::vector<double>& xs,
                                const std::vector<double>& widths) {
  const auto pushed_right = [&](std::vector<double> places) {
    double free = kMargin;
    for (std::size_t each = 0; each < places.size(); ++each) {
      places[each] = std::max(places[each], free + widths[each] / 2);
      free = places[each] + widths[each] / 2;
    }
    return places;
  };
  const auto pushed_left = [&](std::vector<double> places) {
    double free = canvas.width() - kMargin;
    for (std::size_t each = places.size(); each-- > 0;) {
      places[each] = std::min(places[each], free - widths[each] / 2);
      free = places[each] - widths[each] / 2;
    }
    return places;
  };
  // Either order of pushing favours one side. Their mean keeps the same distances, and is fair.
  std::vector<double> places = pushed_left(pushed_right(xs));
  std::ranges::transform(places, pushed_right(pushed_left(xs)), places.begin(),
                         [](double a, double b) { return (a + b) / 2; });
  return places;
}

double tallest_text(const std::vector<std::string>& texts, double width) {
  return std::ranges::max(
      transformed(texts, [width](const std::string& text) { return height_of(text, width); }));
}

/// Each is wrapped into as many lines as `breadth` holds.
void write_upwards(Canvas& canvas, const std::vector<double>& xs,
                   const std::vector<std::string>& texts, double breadth) {
  constexpr double kUsualLength = 130;
  const double longest = widest_text(texts);
  double length = std::min(longest, kUsualLength);
  while (length < longest && tallest_text(texts, length) > breadth) {
    length = std::min(longest, length + kFontSize);
  }
  const double top = canvas.bottom() + 4;
  for (std::size_t each = 0; each < texts.size(); ++each) {
    canvas.text(xs[each], top, texts[each], {.anchor = "end", .upwards = true, .room = length});
  }
  canvas.extend_to(top + length);
}

}  // namespace

void label_scale(Canvas& canvas, const std::vector<double>& xs,
                 const std::vector<std::string>& labels) {
  const double width = widest_text(labels) + kLabelGap;
  double last = 0;
  for (std::size_t each = 0; each < labels.size(); ++each) {
    const bool is_end = each == 0 || each + 1 == labels.size();
    if (is_end || (xs[each] - last >= width && xs.back() - xs[each] >= width)) {
      canvas.text(xs[each], canvas.bottom() + 12, labels[each], {.quiet = true});
      last = xs[each];
    }
  }
  canvas.extend_to(canvas.bottom() + 20);
}

void label_values(Canvas& canvas, const std::vector<double>& xs,
                  const std::vector<std::string>& labels) {
  std::vector<double> widths =
      transformed(labels, [](const std::string& label) { return text_width(label) + kLabelGap; });
  const bool is_turned =
      std::accumulate(widths.begin(), widths.end(), 0.0) > canvas.width() - 2 * kMargin;
  if (is_turned) {
    std::ranges::fill(widths, kLineHeight);
  }
  const std::vector<double> places = moved_apart(canvas, xs, widths);
  const double drop = places == xs ? 2 : 10;
  std::string leaders;
  for (std::size_t each = 0; each < xs.size(); ++each) {
    leaders += fmt::format("M{:.1f} {:.1f}v4l{:.1f} {}", xs[each], canvas.bottom(),
                           places[each] - xs[each], drop);
  }
  canvas.path(leaders, fmt::format(R"({} fill="none" stroke-width="0.7")", kFaintLine));
  canvas.extend_to(canvas.bottom() + 2 + drop);
  if (is_turned) {
    write_upwards(canvas, places, labels, kLineHeight);
    return;
  }
  for (std::size_t each = 0; each < xs.size(); ++each) {
    canvas.text(places[each], canvas.bottom() + 10, labels[each]);
  }
  canvas.extend_to(canvas.bottom() + 18);
}

void label_columns(Canvas& canvas, const std::vector<double>& middles,
                   const std::vector<std::string>& names, double column_width) {
  const double room = column_width - 4;
  if (std::ranges::any_of(names, [room](const auto& name) { return widest_part(name) > room; })) {
    write_upwards(canvas, middles, names, column_width);
    return;
  }
  const double top = canvas.bottom() + 4;
  for (std::size_t each = 0; each < names.size(); ++each) {
    canvas.text(middles[each], top + height_of(names[each], room) / 2, names[each], {.room = room});
  }
  canvas.extend_to(top + tallest_text(names, room));
}

}  // namespace gpusim::chart
