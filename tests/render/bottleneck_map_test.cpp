#include <set>

#include "base/text.hpp"
#include "render/chart/chart.hpp"
#include "support/catch.hpp"

namespace gpusim::chart {
namespace {

std::string map_of(const std::vector<std::string_view>& bottlenecks) {
  Chart chart{.series = {{"trace"}}};
  for (const std::string_view name : bottlenecks) {
    chart.labels.push_back(std::to_string(chart.labels.size()));
    chart.series[0].data.push_back({1, std::string(name)});
  }
  return draw_bottleneck_map(chart);
}

std::string text_after(const std::string& svg, std::size_t from, std::string_view lead, char end) {
  const std::size_t start = svg.find(lead, from) + lead.size();
  return svg.substr(start, svg.find(end, start) - start);
}

struct Appearance {
  std::string colour;
  std::string opacity;
  std::string strokes;
  std::string letters;

  bool operator==(const Appearance&) const = default;
};

/// The paint of the bottleneck's cell, and the letters before its name in the legend.
Appearance appearance_in(const std::string& svg, std::string_view name) {
  const std::size_t cell = svg.rfind("<rect", svg.find("trace: " + escape_markup(name) + ", from"));
  const std::size_t pattern = svg.find("id=\"" + text_after(svg, cell, "url(#", ')') + '"');
  const std::size_t entry = svg.rfind("<text", svg.rfind(">" + escape_markup(name) + "</text>"));
  return {text_after(svg, pattern, "fill=\"", '"'),
          text_after(svg, pattern, "fill-opacity=\"", '"'), text_after(svg, pattern, " d=\"", '"'),
          text_after(svg, svg.rfind("<text", entry - 1), ">", '<')};
}

TEST_CASE("A bottleneck looks the same whatever else its chart has, and in whatever order") {
  const auto names = bottleneck_names();
  const std::string all = map_of({names.begin(), names.end()});
  const std::string reversed = map_of({names.rbegin(), names.rend()});
  for (const std::string_view name : names) {
    INFO(name);
    const Appearance alone = appearance_in(map_of({name}), name);
    CHECK(alone.colour.starts_with('#'));
    CHECK(appearance_in(all, name) == alone);
    CHECK(appearance_in(reversed, name) == alone);
  }
}

TEST_CASE("Any two bottlenecks differ in colour and letters, and neighbours in hue and pattern") {
  std::set<std::string> colours;
  std::set<std::string> letters;
  Appearance last{.strokes = "none yet"};
  for (const std::string_view name : bottleneck_names()) {
    INFO(name);
    const Appearance appearance = appearance_in(map_of({name}), name);
    CHECK(colours.insert(appearance.colour + appearance.opacity).second);
    CHECK(letters.insert(appearance.letters).second);
    CHECK(appearance.colour != last.colour);
    CHECK(appearance.strokes != last.strokes);
    last = appearance;
  }
}

}  // namespace
}  // namespace gpusim::chart
