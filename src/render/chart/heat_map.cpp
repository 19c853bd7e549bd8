#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/chart/grid.hpp"

namespace gpusim::chart {
namespace {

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

std::string cell_figure(const Datum& datum) {
  return datum.value ? fmt::format("{}{:.2f}", datum.interval ? "~" : "", *datum.value) : "-";
}

/// Has room for every figure, unless so many columns would not fit a laptop's screen.
Grid::Cell heat_cell(const Chart& chart) {
  constexpr double kWidestColumns = 1000;
  double width = 0;
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      width = std::max(width, text_width(cell_figure(datum), {.bold = series.is_mean}) + 4);
    }
  }
  return {width * static_cast<double>(chart.labels.size()) <= kWidestColumns ? width : 0, 26};
}

}  // namespace

std::string draw_heat_map(const Chart& chart) {
  Grid grid(chart, heat_cell(chart));
  Canvas& canvas = grid.canvas();
  const double reach = reach_of(chart);
  for (std::size_t row = 0; row < chart.series.size(); ++row) {
    const Series& series = chart.series[row];
    for (std::size_t column = 0; column < series.data.size(); ++column) {
      const Datum& datum = series.data[column];
      const Box cell = grid.cells(row, column, column + 1);
      canvas.box(cell, heat_style(datum.value.value_or(1), reach),
                 tooltip_for(chart, series, column));
      grid.write_in(cell, cell_figure(datum), {.bold = series.is_mean});
    }
  }
  std::vector<LegendEntry> legend;
  for (const double depth : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double speedup = std::exp(depth * reach);
    legend.push_back({fmt::format("{:.2f}×", speedup), [=, &canvas](double x, double y) {
                        canvas.box({x - 9, y - 7, 20, 14}, heat_style(speedup, reach));
                      }});
  }
  canvas.legend({"speed-up"}, legend);
  return canvas.finish();
}

}  // namespace gpusim::chart
