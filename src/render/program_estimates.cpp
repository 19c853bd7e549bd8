#include "render/program_estimates.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "render/program_time.hpp"

namespace gpusim {
namespace {

Figure estimate_in(const ProgramResult& program, double value,
                   Interval ProgramResult::Intervals::*interval) {
  return {value, program.intervals ? std::optional(*program.intervals.*interval) : std::nullopt};
}

}  // namespace

Figure duration_of(const ProgramStep& step) {
  return {step.time_us, step.time_us_interval};
}

Figure duration_of(const ProgramResult& program) {
  return estimate_in(program, program.time_us, &ProgramResult::Intervals::time_us);
}

Figure kernel_sum_of(const ProgramResult& program) {
  return estimate_in(program, program.kernel_time_us, &ProgramResult::Intervals::kernel_time_us);
}

Figure time_of_kind(double microseconds, const ProgramResult& program,
                    bool (*is_of_kind)(Activity)) {
  Figure sum;
  for (const ProgramStep& step : program.steps) {
    sum += is_of_kind(step.activity) ? duration_of(step) : Figure{};
  }
  return scaled_to(sum, microseconds);
}

Figure percent_of_time(const Figure& part_us, const Figure& whole_us) {
  const double percent = percent_of_time(part_us.value, whole_us.value);
  const bool is_exact = whole_us.value <= 0 || percent == 100;
  return {percent, is_exact ? std::nullopt : percent_of(part_us, whole_us).interval};
}

ScheduleFigures::ScheduleFigures(const ProgramResult& program) {
  if (program.intervals && time_counted_again(transformed(program.steps, span_of)) > 0) {
    cause_ = kernel_sum_of(program);
  }
}

Figure ScheduleFigures::operator()(double microseconds) const {
  return microseconds > 0 ? shifted_by(microseconds, cause_) : Figure{microseconds};
}

std::vector<Figure> starts_of(const ProgramResult& program) {
  std::vector<const ProgramStep*> estimated;
  for (const ProgramStep& step : program.steps) {
    if (step.time_us_interval) {
      estimated.push_back(&step);
    }
  }
  std::ranges::stable_sort(estimated, {}, [](const auto* step) { return span_of(*step).end; });

  const std::vector<TimeSpan> spans = transformed(program.steps, span_of);
  std::vector<Figure> starts(spans.size());
  Figure error;
  auto ended = estimated.begin();
  for (const std::size_t place : order_by_start(spans)) {
    const double start = spans[place].start;
    for (; ended != estimated.end() && !is_clearly_after(span_of(**ended).end, start); ++ended) {
      error += duration_of(**ended) - Figure{(*ended)->time_us};
    }
    starts[place] = Figure{start} + error;
  }
  return starts;
}

WrittenFigures written_by(const ProgramResult& program) {
  using Intervals = ProgramResult::Intervals;
  const WrittenBytes written = program.written.value_or(WrittenBytes{});
  const auto bytes = [&program](std::uint64_t count, Interval Intervals::*interval) {
    return program.written ? estimate_in(program, static_cast<double>(count), interval) : Figure{};
  };
  return {bytes(written.to_dram, &Intervals::to_dram),
          bytes(written.overwritten, &Intervals::overwritten),
          bytes(written.still_dirty, &Intervals::still_dirty)};
}

}  // namespace gpusim
