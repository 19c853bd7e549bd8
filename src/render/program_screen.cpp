#include "render/program_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

/// Rounding errors in sums of times must not show as an overlap or a gap.
double beyond_rounding(double microseconds, const ProgramResult& program) {
  constexpr double kRounding = 1e-9;
  return microseconds > kRounding * program.time_us ? microseconds : 0;
}

}  // namespace

std::string label_of(const ProgramStep& step) {
  constexpr std::array kLabels{
      "Kernel", "copy to the GPU", "copy to the host",    "Copy within the GPU",
      "Memset", "Page faults",     "Prefetch to the GPU", "Prefetch to the host"};
  std::string label = kLabels.at(static_cast<std::size_t>(step.activity));
  if (step.activity == Activity::CopyToDevice || step.activity == Activity::CopyToHost) {
    label.insert(0, step.pageable ? "Pageable " : "Pinned ");
  }
  return label;
}

std::string label_of(Engine engine) {
  constexpr std::array kLabels{"Compute", "Copy engine 1", "Copy engine 2"};
  return kLabels.at(static_cast<std::size_t>(engine));
}

double percent_of_program(double microseconds, const ProgramResult& program) {
  return program.time_us > 0 ? 100 * (microseconds / program.time_us) : 0;
}

std::vector<StepTotals> totals_by_kind(const ProgramResult& program) {
  std::vector<StepTotals> totals;
  for (const ProgramStep& step : program.steps) {
    const std::string label = label_of(step);
    auto kind = std::ranges::find(totals, label, &StepTotals::label);
    if (kind == totals.end()) {
      kind = totals.insert(kind, {label});
    }
    ++kind->count;
    kind->bytes += static_cast<double>(step.bytes);
    kind->microseconds += step.time_us;
  }
  std::ranges::stable_sort(totals, std::greater(), &StepTotals::microseconds);
  return totals;
}

double idle_us(const ProgramResult& program) {
  std::vector<ProgramStep> steps = program.steps;
  std::ranges::sort(steps, {}, &ProgramStep::start_us);
  double idle = 0;
  double busy_until = 0;
  for (const ProgramStep& step : steps) {
    idle += std::max(0.0, step.start_us - busy_until);
    busy_until = std::max(busy_until, step.start_us + step.time_us);
  }
  return beyond_rounding(idle, program);
}

double overlap_us(const ProgramResult& program) {
  const double steps = program.kernel_time_us + program.copy_time_us + program.migration_time_us;
  return beyond_rounding(steps + idle_us(program) - program.time_us, program);
}

std::string describe_time(const ProgramResult& program) {
  const auto time_or_none = [](double us) { return us > 0 ? format_time(us) : "none"; };
  const auto mention = [](double us, std::string_view what) {
    return us > 0 ? fmt::format("; {} {}", format_time(us), what) : "";
  };
  return fmt::format("{}: {} in kernels, {} in copies, {} in migration{}{}",
                     format_time(program.time_us), time_or_none(program.kernel_time_us),
                     time_or_none(program.copy_time_us), time_or_none(program.migration_time_us),
                     mention(idle_us(program), "idle"), mention(overlap_us(program), "overlap"));
}

bool is_more_than_its_kernels(const ProgramResult& program) {
  const auto adds_something = [&](const ProgramStep& step) {
    return step.activity != Activity::Kernel || step.stream != program.steps.front().stream;
  };
  return std::ranges::any_of(program.steps, adds_something) ||
         std::ranges::count(program.notes, Note::Level::Warning, &Note::level) > 0;
}

std::string program_screen(const ProgramResult& program, const Style& style) {
  Table table({{"Step", Table::Align::Left}, {"Count"}, {"Time"}, {"Share"}, {"Size"}, {"Rate"}});
  for (const StepTotals& kind : totals_by_kind(program)) {
    table.add_row({kind.label, with_thousands(kind.count), format_time(kind.microseconds),
                   format_percent(percent_of_program(kind.microseconds, program)),
                   kind.bytes > 0 ? format_bytes(kind.bytes) : "",
                   kind.bytes > 0 ? format_bandwidth(kind.bytes, kind.microseconds) : ""});
  }
  std::string screen =
      style.heading("The whole program") + labelled("Program", describe_time(program));
  for (const Note& note : program.notes) {
    screen += format_note(note, style);
  }
  return screen + (table.empty() ? "" : "\n" + table.render(style));
}

}  // namespace gpusim
