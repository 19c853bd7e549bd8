#include "render/chart/axes.hpp"
#include "support/catch.hpp"

namespace gpusim::chart {
namespace {

TEST_CASE("An axis has round ticks that cover its range") {
  const Axis linear = linear_axis({}, "%", 0, 93);
  CHECK(linear.ticks == std::vector<double>{0, 20, 40, 60, 80, 100});
  CHECK(linear.fraction(25) == 0.25);
  CHECK(linear.label(2500) == "2.5k%");

  CHECK(logarithmic_axis({}, 30, 400).ticks == std::vector<double>{20, 50, 100, 200, 500});
  const Axis wide = logarithmic_axis({}, 10, 5000);
  CHECK(wide.ticks == std::vector<double>{1, 10, 100, 1000, 10000});
  CHECK(wide.fraction(100) == Approx(0.5));
}

TEST_CASE("Line charts with the same axes share their frame") {
  XyChart chart{"Rate", {"cycles"}, {"rate", "GB/s"}, {{"reads", {{0, 0}, {50, 100}, {100, 25}}}}};
  const SplitSvg first = draw_lines(chart, {100, 100});
  // The plot area is 334 by 140, and its lower left corner is at (36, 203.5).
  CHECK_THAT(first.data, contains(R"(d="m+36+203.5+167-140+167+105")"));
  chart.series[0].points[1].y = 90;
  const SplitSvg second = draw_lines(chart, {100, 100});
  CHECK(second.frame == first.frame);
  CHECK(second.data != first.data);
}

TEST_CASE("A parity plot keeps names as text, and counts the zeros that it cannot show") {
  const XyChart chart{"<title>", {"x"}, {"y"}, {{"a", {{50, 100, "<b>"}, {50, 0, "zero"}}}}};
  const std::string linear = draw_parity_plot(chart, Scale::Percent);
  CHECK_THAT(linear, contains("M203.0 63.5m") && contains("M203.0 383.5m"));
  CHECK_THAT(linear, contains("<title>&#60;b&#62;</title>") && contains("&#60;title&#62;"));
  CHECK_THAT(draw_parity_plot(chart, Scale::Logarithmic),
             contains("Not plotted, being zero: 1.") && !contains("<title>zero"));
}

}  // namespace
}  // namespace gpusim::chart
