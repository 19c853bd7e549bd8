#include "report/program_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "report/figures.hpp"
#include "report/kernel_screen.hpp"
#include "report/layout.hpp"
#include "support/text.hpp"

namespace gpusim {
namespace {

std::string time_or_none(double microseconds) {
  return microseconds > 0 ? format_time(microseconds) : "none";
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

double overlap_us(const ProgramResult& program) {
  constexpr double kRounding = 1e-9;
  const double overlap =
      program.kernel_time_us + program.copy_time_us + program.migration_time_us - program.time_us;
  return overlap > kRounding * program.time_us ? overlap : 0;
}

std::string describe_time(const ProgramResult& program) {
  const double overlap = overlap_us(program);
  return fmt::format("{}: {} in kernels, {} in copies, {} in migration{}",
                     format_time(program.time_us), time_or_none(program.kernel_time_us),
                     time_or_none(program.copy_time_us), time_or_none(program.migration_time_us),
                     overlap > 0 ? "; " + format_time(overlap) + " overlap" : "");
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
