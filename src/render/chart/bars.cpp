#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "render/chart/axes.hpp"

namespace gpusim::chart {
namespace {

/// The viridis colour map, whose steps in lightness survive colour blindness and a grey print.
constexpr std::array<std::string_view, kMostBars> kRamp{"#440154", "#46327e", "#365c8d", "#277f8e",
                                                        "#1fa187", "#4ac16d", "#a0da39", "#fde725"};
/// A bar this wide has room for its value in horizontal text.
constexpr double kWideBar = 26;

/// Takes the middle of the bar's share of the colour map, so that a few bars avoid its harsh ends.
std::string bar_style(std::size_t bar, std::size_t bars) {
  return fmt::format(R"(class="faint-line" fill="{}" stroke="#525a66" stroke-width="0.5")",
                     kRamp.at((2 * bar + 1) * kRamp.size() / (2 * bars)));
}

/// Writes the value above the bar, or above the baseline if the baseline would cross the text.
void write_figure(Canvas& canvas, const PlotArea& plot, const Box& bar, const Datum& datum) {
  const double speedup = datum.value.value_or(0);
  const double top =
      datum.interval ? std::max(plot.box().top, plot.y(datum.interval->high)) : bar.top;
  const std::string figure = fmt::format("{}{:.2f}", datum.interval ? "~" : "", speedup);
  const bool is_upright = bar.width >= kWideBar;
  const bool is_crossed = speedup < 1 && top - plot.y(1) < (is_upright ? 16 : 28);
  const double foot = is_crossed ? std::min(top, plot.y(1)) : top;
  if (is_upright) {
    canvas.text(bar.left + bar.width / 2, foot - 8, figure, {.size = 11});
  } else {
    canvas.text(bar.left + bar.width / 2, foot - 3, figure,
                {.anchor = "start", .size = 10, .rotation = -90});
  }
}

void draw_group(Canvas& canvas, const Chart& chart, const Series& series, const PlotArea& plot,
                double left, double bar_width) {
  for (std::size_t place = 0; place < series.data.size(); ++place) {
    const double x = left + static_cast<double>(place) * bar_width;
    const std::optional<double> value = series.data[place].value;
    if (!value) {
      canvas.text(x + bar_width / 2, plot.y(0) - 4, "no result",
                  {.anchor = "start", .size = 9, .quiet = true, .rotation = -90});
      continue;
    }
    const Box bar{x, plot.y(*value), bar_width, plot.y(0) - plot.y(*value)};
    canvas.box(bar, bar_style(place, series.data.size()), tooltip_for(chart, series, place));
    plot.draw_error_bar(canvas, x + bar_width / 2, series.data[place],
                        R"(class="ink-line" stroke="#16191f")");
    if (chart.metric == nullptr && (series.is_mean || bar_width >= kWideBar)) {
      write_figure(canvas, plot, bar, series.data[place]);
    }
  }
}

}  // namespace

std::string draw_bars(const Chart& chart) {
  constexpr double kNarrowestBar = 9;
  constexpr double kWidestBar = 56;
  constexpr double kGap = 14;
  constexpr double kSides = 88;
  const auto bars = static_cast<double>(chart.labels.size());
  const auto groups = static_cast<double>(chart.series.size());
  Canvas canvas(chart.title, chart.remarks,
                std::max(kDefaultWidth, kSides + groups * (bars * kNarrowestBar + kGap)));
  canvas.extend_to(canvas.bottom() + kGap);  // For the figure over the tallest bar.
  const PlotArea plot(canvas, chart, /*from_zero=*/true);
  const Box& area = plot.box();
  const double room = area.width / groups;
  const double bar_width = std::min(kWidestBar, (room - kGap) / bars);

  std::vector<double> middles;
  for (const Series& series : chart.series) {
    const double left = area.left + static_cast<double>(middles.size()) * room;
    middles.push_back(left + room / 2);
    if (series.is_mean) {
      canvas.box({left, area.top, room, area.height}, R"(fill="#8b95a3" fill-opacity="0.15")");
    }
    draw_group(canvas, chart, series, plot, middles.back() - bars * bar_width / 2, bar_width);
  }
  canvas.x_names(middles, transformed(chart.series, &Series::name), room);
  canvas.x_title(area.left + area.width / 2, chart.series_title);

  std::vector<LegendEntry> legend;
  for (const std::string& label : chart.labels) {
    const std::string style = bar_style(legend.size(), chart.labels.size());
    legend.push_back({label, [&canvas, style](double x, double y) {
                        canvas.box({x - 2, y - 6, 12, 12}, style);
                      }});
  }
  canvas.legend(chart.x_title, legend);
  return canvas.finish();
}

}  // namespace gpusim::chart
