#include "render/program_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/program_time.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

std::string time_and_share(double microseconds, const ProgramResult& program) {
  return fmt::format("{} ({})", format_time(microseconds),
                     format_percent(percent_of_program(microseconds, program)));
}

std::string describe_whole(const ProgramTime& time, const ProgramResult& program) {
  const auto time_or_none = [](double us) { return us > 0 ? format_time(us) : "none"; };
  return fmt::format("{}: {} in kernels, {} in copies, {} in migration{}",
                     format_time(program.time_us), time_or_none(time.kernels_us),
                     time_or_none(time.copies_us), time_or_none(time.migration_us),
                     time.idle_us > 0 ? fmt::format("; {} idle", format_time(time.idle_us)) : "");
}

std::string describe_overlap(const ProgramTime& time, const ProgramResult& program) {
  std::vector<std::string> parts;
  const auto mention = [&](double us, std::string_view what) {
    if (us > 0) {
      parts.push_back(fmt::format("{} of {}", time_and_share(us, program), what));
    }
  };
  mention(time.kernels_overlap_us,
          fmt::format("kernels beside each other, up to {} at once", time.most_kernels_at_once));
  mention(time.kernels_and_copies_overlap_us, "kernels beside copies");
  mention(time.copies_overlap_us, "copies beside each other");
  return join(parts, "; ");
}

std::string describe_launching(const ProgramTime& time, const ProgramResult& program) {
  if (time.launch_sum_us == 0) {
    return "";
  }
  const std::string sum = format_time(time.launch_sum_us);
  if (time.exposed_launch_us == 0) {
    return sum + " of overhead and gaps, all hidden behind other steps";
  }
  const std::string exposed = time_and_share(time.exposed_launch_us, program);
  return sum == format_time(time.exposed_launch_us)
             ? exposed + " of overhead and gaps"
             : fmt::format("{} of overhead and gaps with nothing running, out of {} added up",
                           exposed, sum);
}

std::string describe_written(const WrittenBytes& written) {
  const auto size = [](std::uint64_t bytes) {
    return bytes > 0 ? format_bytes(static_cast<double>(bytes)) : "none";
  };
  if (written.total == 0) {
    return "";
  }
  return fmt::format("{}: {} reached DRAM, {} overwritten in the L2, {} still dirty there",
                     size(written.total), size(written.to_dram), size(written.overwritten),
                     size(written.still_dirty));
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
  return percent_of_time(microseconds, program.time_us);
}

std::vector<StepTotals> totals_by_kind(const ProgramResult& program) {
  std::vector<StepTotals> totals;
  std::map<std::string, std::vector<TimeSpan>> spans;
  for (const ProgramStep& step : program.steps) {
    const std::string label = label_of(step);
    auto kind = std::ranges::find(totals, label, &StepTotals::label);
    if (kind == totals.end()) {
      kind = totals.insert(kind, {label});
    }
    ++kind->count;
    kind->bytes += static_cast<double>(step.bytes);
    kind->sum_us += step.time_us;
    spans[label].push_back(span_of(step));
  }
  for (StepTotals& kind : totals) {
    kind.microseconds = kind.sum_us - time_counted_again(spans[kind.label]);
  }
  std::ranges::stable_sort(totals, std::greater(), &StepTotals::microseconds);
  return totals;
}

std::vector<LabelledText> describe_program(const ProgramResult& program) {
  if (misses_work(program)) {
    return {{"Program", fmt::format("its time is {}", kWhyTimeIsUnknown)}};
  }
  const ProgramTime time = time_of(program);
  std::vector<LabelledText> lines{
      {"Program", describe_whole(time, program)},
      {"Overlap", describe_overlap(time, program)},
      {"Launching", describe_launching(time, program)},
      {"Written", describe_written(program.written.value_or(WrittenBytes{}))}};
  std::erase_if(lines, [](const LabelledText& line) { return line.text.empty(); });
  return lines;
}

bool is_more_than_a_kernel(const ProgramResult& program) {
  return program.steps.size() > std::min<std::size_t>(1, kernel_steps(program).size()) ||
         std::ranges::count(program.notes, Note::Level::Warning, &Note::level) > 0;
}

std::string program_screen(const ProgramResult& program, const Style& style) {
  Table table({{"Step", Table::Align::Left},
               {"Count"},
               {"Time"},
               {"Share"},
               {"Added up"},
               {"Size"},
               {"Rate"}});
  const bool incomplete = misses_work(program);
  for (const StepTotals& kind : totals_by_kind(program)) {
    const bool is_unknown = incomplete && kind.label == label_of(ProgramStep{});
    table.add_row({kind.label, with_thousands(kind.count),
                   time_or_unknown(kind.microseconds, is_unknown),
                   incomplete ? "" : format_percent(percent_of_program(kind.microseconds, program)),
                   !incomplete && kind.sum_us > kind.microseconds ? format_time(kind.sum_us) : "",
                   kind.bytes > 0 ? format_bytes(kind.bytes) : "",
                   kind.bytes > 0 ? format_bandwidth(kind.bytes, kind.microseconds) : ""});
  }
  std::string screen = style.heading("The whole program");
  for (const auto& [label, text] : describe_program(program)) {
    screen += labelled(label, text);
  }
  for (const Note& note : program.notes) {
    screen += format_note(note, style);
  }
  return screen + (table.empty() ? "" : "\n" + table.render(style));
}

}  // namespace gpusim
