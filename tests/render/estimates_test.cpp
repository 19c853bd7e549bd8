#include "render/figures.hpp"
#include "render/long_run.hpp"
#include "render/margins.hpp"
#include "render/program_estimates.hpp"
#include "render/program_screen.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

Figure estimate(double value, double low, double high) {
  return {value, Interval{low, high}};
}

TEST_CASE("A figure that is worked out from estimates holds all that they allow") {
  const Figure a = estimate(100, 96, 104);
  const Figure b = estimate(50, 48, 64);
  CHECK((a + b).interval == Interval{144, 168});
  CHECK((a - b).interval == Interval{32, 56});
  CHECK((a / b).interval == Interval{1.5, 104.0 / 48});
  CHECK(percent_of(estimate(99, 96, 104), {100}).interval == Interval{96, 100});
  CHECK_FALSE((Figure{1} + Figure{2}).is_estimate());
  CHECK(cannot_tell_apart(a, {104}));
  CHECK_FALSE(cannot_tell_apart(a, b));
  CHECK_FALSE(cannot_tell_apart({1}, {1}));
}

TEST_CASE("A margin is that of the farther end, rounded up") {
  CHECK(with_margin({100}, format_time, {}) == "100 us");
  CHECK(with_margin(estimate(100, 99.9, 100.71), format_time, {}) == "~100 us +/-0.8%");
  CHECK(with_margin(estimate(100, 88, 101), format_time, {.unicode = true}) == "~100 us ±12%");
  CHECK(with_margin(estimate(0, 0, 4096), format_bytes, {}) == "~0 B (0 B to 4.00 KiB)");
  CHECK(with_range(Figure{2} / estimate(1, 0, 2), format_speedup) == "~2.00x (1.00x or more)");
}

TEST_CASE("A table's footnote gives its widest margins, and explains a doubtful change") {
  Margins margins;
  CHECK(margins.amount({512}, format_bytes) == "512 B");
  CHECK(margins.speedup(Figure{1}) == "1.00x");
  CHECK(margins.footnote({}).empty());
  CHECK(margins.amount(estimate(100, 97, 101), format_count) == "~100");
  CHECK(margins.amount(estimate(1, 0, 9), format_count) == "~1");
  CHECK(margins.percent(estimate(40, 39.5, 40)) == "~40%");
  CHECK(margins.speedup(estimate(2, 1.98, 2.02)) == "~2.00x");
  CHECK(margins.footnote({}) ==
        "Margins: up to +/-3.0%, and 0.5 points for percentages. Wide: ~1 (0 to 9).\n");
  CHECK(margins.speedup(estimate(1.01, 0.99, 1.03)) == "~1.01x?");
  CHECK_THAT(margins.footnote({}, 200), contains("A ? cannot be told from no change."));
}

TEST_CASE("A step's start is as uncertain as the steps that end before it") {
  ProgramResult program{.time_us = 250, .kernel_time_us = 220};
  program.steps = {{.start_us = 0, .time_us = 100, .time_us_interval = Interval{99, 102}},
                   {.start_us = 50, .time_us = 20},
                   {.start_us = 100, .time_us = 100, .time_us_interval = Interval{97, 101}},
                   {.activity = Activity::Memset, .start_us = 200, .time_us = 50}};
  program.intervals = {.time_us = {246, 253}, .kernel_time_us = {216, 223}};
  const std::vector<Figure> starts = starts_of(program);
  CHECK_FALSE(starts[1].is_estimate());
  CHECK(starts[2].interval == Interval{99, 102});
  CHECK(starts[3].interval == Interval{196, 203});

  const std::vector<LabelledText> lines = describe_program(program);
  CHECK(lines.at(0).text ==
        "~250 us +/-1.6%: ~200 us +/-1.9% in kernels, 50.0 us in copies, none in migration");
  CHECK(lines.at(1).text.starts_with("~20.0 us +/-20% (~8%) of kernels beside each other"));
}

TEST_CASE("A long run says once what to expect, and a short one never") {
  using namespace std::chrono_literals;
  const LongRunNotice::Clock::time_point start;
  LongRunNotice notice;
  CHECK_FALSE(notice.update(0, 1000, start));
  // The time before the first instruction, as for a large copy, says nothing of the rate.
  CHECK_FALSE(notice.update(10, 1000, start + 60s));
  CHECK_FALSE(notice.update(40, 1000, start + 63s));
  CHECK_THAT(notice.update(70, 1000, start + 66s).value_or(""),
             contains("about 1 min 33 s to go at this rate; --sample"));
  CHECK_FALSE(notice.update(110, 1000, start + 70s));

  LongRunNotice quick;
  for (unsigned second = 0; second <= 10; ++second) {
    CHECK_FALSE(quick.update(second, 10, start + second * 1s));
  }
}

}  // namespace
}  // namespace gpusim
