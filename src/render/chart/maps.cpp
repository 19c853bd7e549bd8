// Cells are tinted rather than painted, so that text reads on them in a light or a dark page.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/lists.hpp"
#include "render/chart/canvas.hpp"

namespace gpusim::chart {
namespace {

constexpr double kRowHeight = 26;

/// A row for each series and a column for each label.
class Grid {
 public:
  explicit Grid(const Chart& chart)
      : chart_(chart),
        left_(kMargin + (chart.series_title.empty() ? 0 : 20) +
              widest_text(transformed(chart.series, &Series::name)) + 10),
        canvas_(chart.title, chart.remarks,
                std::max(kDefaultWidth, left_ + columns() * kNarrowestCell + kMargin)),
        top_(canvas_.bottom()),
        cell_width_((canvas_.width() - kMargin - left_) / columns()) {
    label_rows();
    label_columns();
  }

  Canvas& canvas() { return canvas_; }

  /// The box around the columns from `first` to just before `end`, with a thin gap on each side.
  Box cells(std::size_t row, std::size_t first, std::size_t end) const {
    return {left_ + static_cast<double>(first) * cell_width_ + 0.5,
            top_ + static_cast<double>(row) * kRowHeight + 0.5,
            static_cast<double>(end - first) * cell_width_ - 1, kRowHeight - 1};
  }

  /// Writes nothing, and returns false, if the text does not fit.
  bool write_in(const Box& box, std::string_view words, bool bold = false) {
    const bool fits = text_width(words, 11) + 2 <= box.width;
    if (fits) {
      canvas_.text(box.left + box.width / 2, box.top + box.height / 2, words,
                   {.size = 11, .bold = bold});
    }
    return fits;
  }

 private:
  static constexpr double kNarrowestCell = 5;
  static constexpr double kNarrowestNamedCell = 20;

  double columns() const { return static_cast<double>(chart_.labels.size()); }

  void label_rows() {
    for (std::size_t row = 0; row < chart_.series.size(); ++row) {
      const Series& series = chart_.series[row];
      canvas_.text(left_ - 8, cells(row, 0, 1).top + kRowHeight / 2, short_label(series.name),
                   {.anchor = "end", .bold = series.is_mean});
    }
    const double height = static_cast<double>(chart_.series.size()) * kRowHeight;
    if (!chart_.series_title.empty()) {
      canvas_.text(kMargin + 2, top_ + height / 2, chart_.series_title, {.rotation = -90});
    }
    canvas_.extend_to(top_ + height);
  }

  void label_columns() {
    std::vector<double> middles;
    for (std::size_t column = 0; column < chart_.labels.size(); ++column) {
      middles.push_back(cells(0, column, column + 1).left + cell_width_ / 2);
    }
    if (cell_width_ >= kNarrowestNamedCell) {
      canvas_.x_names(middles, chart_.labels, cell_width_);
    } else {
      canvas_.x_labels(middles, chart_.labels);
    }
    canvas_.x_title(left_ + columns() * cell_width_ / 2, chart_.x_title);
  }

  const Chart& chart_;
  double left_;
  Canvas canvas_;
  double top_;
  double cell_width_;
};

std::string tint(std::string_view colour, double opacity) {
  return fmt::format(R"(fill="{}" fill-opacity="{:.2f}")", colour, opacity);
}

LegendEntry swatch(Canvas& canvas, const std::string& name, const std::string& style,
                   const std::string& letter = "") {
  return {name, [&canvas, style, letter](double x, double y) {
            canvas.box({x - 9, y - 7, 20, 14}, style);
            canvas.text(x + 1, y, letter, {.size = 10});
          }};
}

/// The logarithm of the speed-up that is farthest from 1. The floor keeps small changes pale.
double reach_of(const Chart& chart) {
  double reach = std::log(1.25);
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      reach = std::max(reach, std::abs(std::log(datum.value.value_or(1))));
    }
  }
  return reach;
}

/// Blue for faster and orange for slower. Speed-ups of 0.5 and 2 get equally deep tints.
std::string heat_style(double speedup, double reach) {
  const double depth = std::log(speedup) / reach;
  return tint(depth > 0 ? "#0072b2" : "#d55e00", 0.75 * std::abs(depth)) +
         R"( class="rule" stroke="#dfe3e8" stroke-width="0.5")";
}

std::string bottleneck_style(std::size_t place) {
  constexpr std::array kTints{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                              "#8b95a3", "#d55e00", "#56b4e9", "#c9bc1f"};
  return tint(kTints.at(place % kTints.size()), 0.45);
}

std::string letter_for(std::size_t place) {
  return {static_cast<char>('A' + place)};
}

}  // namespace

std::string draw_heat_map(const Chart& chart) {
  Grid grid(chart);
  const double reach = reach_of(chart);
  for (std::size_t row = 0; row < chart.series.size(); ++row) {
    const Series& series = chart.series[row];
    for (std::size_t column = 0; column < series.data.size(); ++column) {
      const std::optional<double> value = series.data[column].value;
      const Box cell = grid.cells(row, column, column + 1);
      grid.canvas().box(cell, heat_style(value.value_or(1), reach),
                        tooltip_for(chart, series, column));
      const std::string_view mark = series.data[column].interval ? "~" : "";
      grid.write_in(cell, value ? fmt::format("{}{:.2f}", mark, *value) : "-", series.is_mean);
    }
  }
  std::vector<LegendEntry> legend;
  for (const double depth : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double speedup = std::exp(depth * reach);
    legend.push_back(
        swatch(grid.canvas(), fmt::format("{:.2f}×", speedup), heat_style(speedup, reach)));
  }
  grid.canvas().legend("speed-up", legend);
  return grid.canvas().finish();
}

std::string draw_bottleneck_map(const Chart& chart) {
  Grid grid(chart);
  std::vector<std::string> names;
  std::vector<LegendEntry> legend;
  for (std::size_t row = 0; row < chart.series.size(); ++row) {
    const std::vector<Datum>& data = chart.series[row].data;
    for (std::size_t first = 0, end = 0; first < data.size(); first = end) {
      const std::string& name = data[first].bottleneck;
      while (end < data.size() && data[end].bottleneck == name) {
        ++end;
      }
      const Box cells = grid.cells(row, first, end);
      if (name.empty()) {
        grid.write_in(cells, "-");
        continue;
      }
      const std::size_t place = std::ranges::find(names, name) - names.begin();
      if (place == names.size()) {
        names.push_back(name);
        legend.push_back(swatch(grid.canvas(), name, bottleneck_style(place), letter_for(place)));
      }
      grid.canvas().box(cells, bottleneck_style(place),
                        fmt::format("{}: {}, from {} to {}", chart.series[row].name, name,
                                    chart.labels[first], chart.labels[end - 1]));
      if (!grid.write_in(cells, name)) {
        grid.write_in(cells, letter_for(place));
      }
    }
  }
  grid.canvas().legend("", legend);
  return grid.canvas().finish();
}

}  // namespace gpusim::chart
