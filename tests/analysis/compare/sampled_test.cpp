#include "compare/changes.hpp"
#include "scenario/scenario.hpp"
#include "support/catch.hpp"
#include "support/metrics_with.hpp"

namespace gpusim::what_if {
namespace {

std::string verdict_on(const Figure& a, const Figure& b) {
  return describe_speed({a, b}, speedup_of(a, b).interval, {});
}

TEST_CASE("a sampled speed-up has an interval, and says if it may be none") {
  const Figure a{100, Interval{99, 101}};
  CHECK(verdict_on(a, {50}) ==
        "B is ~2.00 (1.98 to 2.02) times as fast as A: 50.0 us instead of ~100 us +/-1.0%.");
  CHECK(verdict_on({50}, a).starts_with("B takes ~2.00 (1.98 to 2.02) times as long as A"));
  CHECK(verdict_on(a, {104, Interval{100, 108}}).starts_with("B's time cannot be told from A's"));
}

TEST_CASE("traffic that the intervals cannot tell apart is not named as a cause") {
  const CodeSite before{.dram_bytes = 100, .dram_bytes_interval = Interval{90, 110}};
  CHECK(cause_at({before, CodeSite{.dram_bytes = 105}}) == "same work");
  CHECK(cause_at({before, CodeSite{.dram_bytes = 150}}) == "DRAM bytes ~+50%");
}

TEST_CASE("running totals keep the intervals and the count of sampled launches") {
  const KernelResult launch{.metrics = estimated(metrics_with(kernel_metrics(), {{"time_us", 10}}),
                                                 {{"time_us", {9, 12}}}),
                            .sampling = Sampling{Sampling::Method::Reused}};
  RunningTotals sum;
  for (int added = 0; added < 3; ++added) {
    sum.add(launch);
  }
  CHECK(time_in(sum.totals()).interval == Interval{27, 36});
  CHECK(sum.totals().sampling.value_or(SamplingTotals{}).reused == 3);
}

}  // namespace
}  // namespace gpusim::what_if
