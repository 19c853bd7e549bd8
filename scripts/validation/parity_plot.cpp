// Draws one plot of docs/validation.md, simulated against measured, with gpusim's chart renderer.
// It writes SVG to standard output, and reads this JSON from standard input:
//   {"title": "Time", "unit": "cycles", "scale": "linear" | "percent" | "logarithmic",
//    "series": {"tuning": [[MEASURED, SIMULATED, "tooltip"], ...], ...}}
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "render/chart/chart.hpp"

int main() try {
  using gpusim::chart::Scale;
  const std::map<std::string, Scale> scales = {
      {"linear", Scale::Linear}, {"percent", Scale::Percent}, {"logarithmic", Scale::Logarithmic}};
  const auto input = nlohmann::ordered_json::parse(std::cin);
  gpusim::chart::XyChart chart = gpusim::chart::parity_chart(input.at("title"), input.at("unit"));
  for (const auto& series : input.at("series").items()) {
    chart.series.push_back({series.key()});
    for (const auto& point : series.value()) {
      chart.series.back().points.push_back({point.at(0), point.at(1), point.at(2)});
    }
  }
  std::cout << draw_parity_plot(chart, scales.at(input.at("scale")));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
