// A bottleneck's colour, pattern and letter come from its place in bottleneck_names(), so that it
// looks the same in every chart. Hue, depth and pattern each go round a list, and the lists'
// lengths have no common factor. So neighbours differ in all three, and the first 33 names in
// colour.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "render/chart/grid.hpp"

namespace gpusim::chart {
namespace {

/// Of a middle lightness, so that light and dark text both read on their tints.
constexpr std::array kHues{"#8b95a3", "#e08a00", "#0072b2", "#5aa82a", "#8a5cd6", "#d62839",
                           "#1fa5d0", "#a0663a", "#d957b5", "#009e73", "#b5a300"};
constexpr std::array kDepths{0.45, 0.28, 0.62};
/// Strokes on a tile of 8 by 8: stripes, none, dots and the other stripes.
constexpr std::array kPatterns{"M-1 1l2-2M0 8l8-8M7 9l2-2", "", "M2 1.5v1M6 5.5v1",
                               "M-1 7l2 2M0 0l8 8M7-1l2 2"};

class Look {
 public:
  /// A name that is not listed takes the place after the last.
  explicit Look(std::string_view name)
      : place_(std::ranges::find(bottleneck_names(), name) - bottleneck_names().begin()) {}

  auto operator<=>(const Look&) const = default;

  /// "A" to "Z", then "AA".
  std::string letters() const {
    constexpr std::size_t kAlphabet = 26;
    const auto letter = [](std::size_t n) { return std::string(1, static_cast<char>('A' + n)); };
    return (place_ < kAlphabet ? "" : letter(place_ / kAlphabet - 1)) + letter(place_ % kAlphabet);
  }

  /// Must be called once for a canvas that is to be painted with it.
  void define(Canvas& canvas) const {
    canvas.define(fmt::format(
        R"(<pattern id="bottleneck-{}" width="8" height="8" patternUnits="userSpaceOnUse">)"
        R"(<rect width="8" height="8" {}/><path d="{}" fill="none" stroke="{}" )"
        R"(stroke-opacity="0.45" stroke-width="1.8" stroke-linecap="round"/></pattern>)",
        letters(), tint(colour(), turn_in(kDepths)), turn_in(kPatterns), colour()));
  }

  /// A viewer without patterns falls back on the colour.
  std::string style() const {
    return fmt::format(R"-(fill="url(#bottleneck-{}) {}")-", letters(), colour());
  }

 private:
  template <typename Item, std::size_t Count>
  Item turn_in(const std::array<Item, Count>& items) const {
    return items.at(place_ % Count);
  }
  const char* colour() const { return turn_in(kHues); }

  std::size_t place_;
};

/// The bottlenecks that the chart has, in the order of their letters.
std::multimap<Look, std::string> bottlenecks_in(const Chart& chart) {
  std::map<std::string, Look> looks;
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      looks.try_emplace(datum.bottleneck, datum.bottleneck);
    }
  }
  looks.erase("");
  std::multimap<Look, std::string> names;
  for (const auto& [name, look] : looks) {
    names.emplace(look, name);
  }
  return names;
}

/// Neighbouring cells with one bottleneck are joined.
void draw_bottleneck_row(Grid& grid, const Chart& chart, std::size_t row) {
  const std::vector<Datum>& data = chart.series[row].data;
  const auto value = [&](std::size_t place) {
    return chart.x_title.with_unit(chart.labels[place]);
  };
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
    const Look look(name);
    grid.canvas().box(
        cells, look.style(),
        fmt::format("{}: {}, from {} to {}", chart.series_title.with_unit(chart.series[row].name),
                    name, value(first), value(end - 1)));
    if (!grid.write_in(cells, name)) {
      grid.write_in(cells, look.letters());
    }
  }
}

}  // namespace

std::string draw_bottleneck_map(const Chart& chart) {
  const std::multimap<Look, std::string> names = bottlenecks_in(chart);
  double widest_letters = 0;
  for (const auto& entry : names) {
    widest_letters = std::max(widest_letters, text_width(entry.first.letters()));
  }
  Grid grid(chart, {widest_letters + 4, 2 * kLineHeight + 4});
  Canvas& canvas = grid.canvas();
  std::vector<LegendEntry> legend;
  for (const auto& entry : names) {
    const Look look = entry.first;
    look.define(canvas);
    legend.push_back({entry.second, [&canvas, look](double x, double y) {
                        canvas.box({x - 12, y - 8, 24, 16}, look.style());
                        canvas.text(x, y, look.letters());
                      }});
  }
  for (std::size_t row = 0; row < chart.series.size(); ++row) {
    draw_bottleneck_row(grid, chart, row);
  }
  canvas.legend({}, legend);
  return canvas.finish();
}

}  // namespace gpusim::chart
