// Bars lie on their side, so that each has its name and its value beside it, however many they are.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/lists.hpp"
#include "render/chart/axes.hpp"
#include "render/chart/x_labels.hpp"
#include "render/figures.hpp"

namespace gpusim::chart {
namespace {

/// The viridis colour map, whose steps in lightness survive colour blindness and a grey print.
constexpr std::array kRamp{"#440154", "#46327e", "#365c8d", "#277f8e",
                           "#1fa187", "#4ac16d", "#a0da39", "#fde725"};

/// Takes the middle of the bar's share of the colour map, so that a few bars avoid its harsh ends.
std::string bar_style(std::size_t bar, std::size_t bars) {
  return fmt::format(R"({} fill="{}" stroke-width="0.5")", kFaintLine,
                     kRamp.at((2 * bar + 1) * kRamp.size() / (2 * bars)));
}

class BarDrawing {
 public:
  explicit BarDrawing(const Chart& chart)
      : chart_(chart),
        canvas_(chart.title, chart.remarks),
        axis_(value_axis(chart, /*from_zero=*/true)),
        names_(transformed(chart.labels,
                           [&](const auto& label) { return chart.x_title.with_unit(label); })),
        name_room_(std::clamp(widest_text(names_), kFontSize, kWidestName)),
        left_(kMargin + name_room_ + kPadding),
        right_(canvas_.width() - kMargin - widest_figure() - kPadding) {}

  std::string draw() {
    canvas_.axis_title({.words = chart_.x_title.words, .key = chart_.x_title.key});
    for (const Series& series : chart_.series) {
      draw_group(series);
    }
    label_scale(canvas_, transformed(axis_.ticks, [this](double tick) { return x(tick); }),
                axis_.labels());
    canvas_.axis_title(axis_.title, (left_ + right_) / 2);
    return canvas_.finish();
  }

 private:
  static constexpr double kWidestName = 150;
  static constexpr double kPadding = 6;
  static constexpr double kThickness = 11;

  double x(double value) const {
    return left_ + std::clamp(axis_.fraction(value), 0.0, 1.0) * (right_ - left_);
  }

  std::string figure_for(const Datum& datum) const {
    if (!datum.value) {
      return "no result";
    }
    const std::string mark = datum.interval ? "~" : "";
    const double value = *datum.value / axis_.unit_size;
    if (chart_.metric == nullptr) {
      return fmt::format("{}{:.2f}×", mark, value);
    }
    return mark + (value >= 100 ? format_count(value) : fmt::format("{:.3g}", value));
  }

  double widest_figure() const {
    // The last tick's label reaches into the same room.
    double widest = widest_text(axis_.labels()) / 2;
    for (const Series& series : chart_.series) {
      for (const Datum& datum : series.data) {
        widest = std::max(widest, text_width(figure_for(datum), {.bold = series.is_mean}));
      }
    }
    return widest;
  }

  double row_height(std::size_t place) const {
    const double height = height_of(names_[place], name_room_);
    return widest_text(names_) > name_room_ ? height + kPadding : kLineHeight;
  }

  void draw_group(const Series& series) {
    const Label& of = chart_.series_title;
    canvas_.extend_to(canvas_.bottom() + kPadding);
    canvas_.paragraph(
        of.words.empty() ? series.name : of.heading() + ": " + of.with_unit(series.name),
        {.font = {.bold = true}});
    double top = canvas_.bottom() + 2;
    double bottom = top;
    for (std::size_t place = 0; place < names_.size(); ++place) {
      bottom += row_height(place);
    }
    draw_backdrop({left_, top, right_ - left_, bottom - top}, series.is_mean);
    for (std::size_t place = 0; place < names_.size(); ++place) {
      draw_bar(series, place, top + row_height(place) / 2);
      top += row_height(place);
    }
    if (chart_.metric == nullptr) {
      canvas_.path(fmt::format("M{:.1f} {:.1f}V{:.1f}", x(1), canvas_.bottom() + 2, bottom),
                   kDashedLine);
    }
    canvas_.extend_to(bottom);
  }

  void draw_backdrop(const Box& area, bool is_mean) {
    if (is_mean) {
      canvas_.box(area, R"(fill="#8b95a3" fill-opacity="0.15")");
    }
    std::string grid;
    for (const double tick : axis_.ticks) {
      grid += fmt::format("M{:.1f} {:.1f}v{:.1f}", x(tick), area.top, area.height);
    }
    canvas_.path(grid, kGridLine);
  }

  void draw_bar(const Series& series, std::size_t place, double y) {
    const Datum& datum = series.data[place];
    canvas_.text(left_ - kPadding, y, names_[place], {.anchor = "end", .room = name_room_});
    canvas_.text(canvas_.width() - kMargin, y, figure_for(datum),
                 {.anchor = "end", .font = {.bold = series.is_mean}, .quiet = !datum.value});
    if (datum.value) {
      canvas_.box({left_, y - kThickness / 2, x(*datum.value) - left_, kThickness},
                  bar_style(place, names_.size()), tooltip_for(chart_, series, place));
    }
    if (datum.value && datum.interval) {
      canvas_.path(fmt::format("M{:.1f} {:.1f}v8m0-4H{:.1f}m0-4v8", x(datum.interval->low), y - 4,
                               x(datum.interval->high)),
                   R"(fill="none" class="ink-line" stroke="#16191f")");
    }
  }

  const Chart& chart_;
  Canvas canvas_;
  Axis axis_;
  std::vector<std::string> names_;
  double name_room_;
  double left_;
  double right_;
};

}  // namespace

std::string draw_bars(const Chart& chart) {
  return BarDrawing(chart).draw();
}

}  // namespace gpusim::chart
