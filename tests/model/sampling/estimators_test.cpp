// The statistics behind a skip, on made-up measurements.
#include <random>

#include "device/sampling/rate_fit.hpp"
#include "device/sampling/warp_paces.hpp"
#include "model/sampling/both_ways.hpp"

using namespace gpusim;
using namespace gpusim::test;

namespace {

Figures totals_of(double cycles, double instructions, double dirty_bytes = 0) {
  LaunchReport report{.active_cycles = static_cast<Cycle>(cycles)};
  report.counters.stalls[Stall::Issuing] = static_cast<std::uint64_t>(instructions);
  report.counters.machine[MachineCount::L2WrittenBytes] = static_cast<std::uint64_t>(dirty_bytes);
  return figures_of(report, Survey{trace_of("compute").file().open_kernel(0)});
}

/// The standard deviation of 1,000 warps' paces over 100 windows, given each one's eight parts.
double spread_of(const auto& part_of_warp) {
  std::vector<WarpPaces::ByPart> warps(1000);
  for (std::size_t warp = 0; warp < warps.size(); ++warp) {
    for (int part = 0; part < 8; ++part) {
      warps[warp].push_back(100 + part_of_warp(warp, part));
    }
  }
  double squares = 0;
  for (const double pace : WarpPaces(warps, std::vector<std::size_t>(warps.size())).over(100)) {
    squares += (pace - 800) * (pace - 800);
  }
  return std::sqrt(squares / 1000);
}

}  // namespace

TEST_CASE("a rate's interval is Student's, from the batches") {
  const std::vector marks{totals_of(0, 0), totals_of(990, 100), totals_of(2000, 200),
                          totals_of(2990, 300), totals_of(4000, 400)};
  const RateFit fit(marks);
  CHECK(fit.cycles_per_instruction() == 10);
  CHECK(fit.margin() == Approx(3.18 * std::sqrt(400.0 / 3) / 2 / 1000));
  CHECK(fit.drift() == 0);
}

TEST_CASE("the growth of dirty data is taken out of a rate") {
  std::vector<Figures> marks;
  for (const double dirty : {0, 300, 100, 500, 200, 600, 100, 400}) {
    const auto instructions = 100 * static_cast<double>(marks.size());
    marks.push_back(totals_of(10 * instructions - dirty / 2, instructions, dirty));
  }
  const RateFit fit(marks);
  CHECK(fit.is_controlled());
  CHECK(fit.cycles_per_instruction() == Approx(10));
  CHECK(cycles_in(fit.per_instruction()) == Approx(10));
}

TEST_CASE("warps drift apart by the law of what sets them apart") {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto sign_of = [](std::size_t number) { return number % 2 == 0 ? 1.0 : -1.0; };
  // A lasting difference of 1 in each part, a random walk of 10, and a swing that comes back.
  CHECK(spread_of([&](std::size_t warp, int) { return sign_of(warp); }) == Approx(8));
  CHECK(spread_of([&](std::size_t, int) { return 10 * sign_of(dice()); }) <
        0.4 * 10 * std::sqrt(8.0));
  CHECK(spread_of([&](std::size_t warp, int part) { return part == 7 ? 10 * sign_of(warp) : 0; }) <
        1.1);
}
