#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sweep/chart/canvas.hpp"

namespace gpusim::sweep {
namespace {

/// Along viridis, whose steps in lightness survive colour blindness and a grey print.
constexpr std::array<std::string_view, kMostBars> kRamp{"#440154", "#46327e", "#365c8d", "#277f8e",
                                                        "#1fa187", "#4ac16d", "#a0da39", "#fde725"};
/// Has room for its figure, upright.
constexpr double kWideBar = 26;

/// From the middle of each bar's share of the ramp, so that a few bars avoid its harsh ends.
std::string bar_look(std::size_t bar, std::size_t bars) {
  return fmt::format(R"(class="faint-line" fill="{}" stroke="#525a66" stroke-width="0.5")",
                     kRamp.at((2 * bar + 1) * kRamp.size() / (2 * bars)));
}

/// Over the bar, or over the baseline if that would cross it out.
void write_figure(Canvas& canvas, const ValueScale& scale, const Box& bar, double speedup) {
  const std::string figure = fmt::format("{:.2f}", speedup);
  const bool is_upright = bar.width >= kWideBar;
  const bool is_crossed = speedup < 1 && bar.top - scale.y(1) < (is_upright ? 16 : 28);
  const double foot = is_crossed ? scale.y(1) : bar.top;
  if (is_upright) {
    canvas.text(bar.left + bar.width / 2, foot - 8, figure, {.size = 11});
  } else {
    canvas.text(bar.left + bar.width / 2, foot - 3, figure,
                {.anchor = "start", .size = 10, .turn = -90});
  }
}

void draw_group(Canvas& canvas, const Chart& chart, const Series& series, const ValueScale& scale,
                double left, double bar_width) {
  for (std::size_t place = 0; place < series.data.size(); ++place) {
    const double x = left + static_cast<double>(place) * bar_width;
    const std::optional<double> value = series.data[place].value;
    if (!value) {
      canvas.text(x + bar_width / 2, scale.y(0) - 4, "no result",
                  {.anchor = "start", .size = 9, .quiet = true, .turn = -90});
      continue;
    }
    const Box bar{x, scale.y(*value), bar_width, scale.y(0) - scale.y(*value)};
    canvas.box(bar, bar_look(place, series.data.size()), tip_for(chart, series, place));
    if (chart.metric == nullptr && (series.is_mean || bar_width >= kWideBar)) {
      write_figure(canvas, scale, bar, *value);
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
  Canvas canvas(chart, std::max(kUsualWidth, kSides + groups * (bars * kNarrowestBar + kGap)));
  canvas.extend_to(canvas.foot() + kGap);  // For the figure over the tallest bar.
  const ValueScale scale(canvas, chart, true);
  const Box& area = scale.area();
  const double room = area.width / groups;
  const double bar_width = std::min(kWidestBar, (room - kGap) / bars);
  if (chart.metric == nullptr) {
    scale.draw_baseline(canvas);
  }

  std::vector<double> middles;
  for (const Series& series : chart.series) {
    const double left = area.left + static_cast<double>(middles.size()) * room;
    middles.push_back(left + room / 2);
    if (series.is_mean) {
      canvas.box({left, area.top, room, area.height}, R"(fill="#8b95a3" fill-opacity="0.15")");
    }
    draw_group(canvas, chart, series, scale, middles.back() - bars * bar_width / 2, bar_width);
  }
  canvas.names_across(middles, series_names(chart), room);
  canvas.title_across(area.left + area.width / 2, chart.between);

  std::vector<LegendEntry> legend;
  for (const std::string& label : chart.labels) {
    const std::string look = bar_look(legend.size(), chart.labels.size());
    legend.push_back({label, [&canvas, look](double x, double y) {
                        canvas.box({x - 2, y - 6, 12, 12}, look);
                      }});
  }
  canvas.legend(chart.across, legend);
  return canvas.finish();
}

}  // namespace gpusim::sweep
