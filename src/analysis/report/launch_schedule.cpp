#include "report/launch_schedule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/margins.hpp"
#include "render/program_screen.hpp"
#include "render/wording.hpp"

namespace gpusim {

LaunchSchedule::LaunchSchedule(const ProgramResult& program, const LaunchNames& names)
    : program_(program),
      names_(names),
      steps_(kernel_steps(program)),
      overlaps_(misses_work(program) ? std::vector<Overlap>(program.steps.size())
                                     : overlaps_of(program)),
      scheduled_(program) {}

std::string LaunchSchedule::label_of_step(std::size_t place) const {
  const ProgramStep& step = program_.steps[place];
  if (step.activity != Activity::Kernel) {
    return label_of(step);
  }
  return (step.complete ? "" : "INCOMPLETE: ") + names_.brief(launch_of_step(place));
}

std::size_t LaunchSchedule::launch_of_step(std::size_t place) const {
  return std::ranges::lower_bound(steps_, place) - steps_.begin();
}

Figure LaunchSchedule::percent_of_launch(double microseconds, std::size_t launch) const {
  return percent_of_time(scheduled_(microseconds), Figure{running_span_of(step(launch)).length()});
}

Figure LaunchSchedule::percent_beside_kernels(std::size_t launch) const {
  return percent_of_launch(overlaps_[steps_.at(launch)].with_kernels_us, launch);
}

std::string LaunchSchedule::describe_neighbours(std::size_t launch) const {
  constexpr std::size_t kMostNamed = 3;
  constexpr std::size_t kLongestName = 32;
  const Overlap& overlap = overlaps_[steps_[launch]];
  std::vector<std::string> parts;
  for (const auto& [place, microseconds] : overlap.neighbours) {
    if (parts.size() == kMostNamed) {
      break;
    }
    const std::string share = marked(percent_of_launch(microseconds, launch), format_percent);
    parts.push_back(fmt::format("#{} {}{}", program_.steps[place].kernel,
                                fit(label_of_step(place), kLongestName),
                                overlap.kernels > 1 ? " (" + share + ")" : ""));
  }
  const std::uint64_t others = overlap.kernels - parts.size();
  return join(parts, ", ") + (others > 0 ? " and " + with_thousands(others) + " more" : "");
}

std::string LaunchSchedule::describe_overlap(std::size_t launch) const {
  const Overlap& overlap = overlaps_[steps_.at(launch)];
  std::vector<std::string> parts;
  if (overlap.kernels > 0) {
    parts.push_back(fmt::format("{} of its running time beside {}{}",
                                with_range(percent_beside_kernels(launch), format_percent),
                                overlap.kernels > 1 ? "other kernels: " : "kernel ",
                                describe_neighbours(launch)));
  }
  if (overlap.with_copies_us > 0) {
    parts.push_back(
        fmt::format("{}{} beside copies",
                    with_range(percent_of_launch(overlap.with_copies_us, launch), format_percent),
                    parts.empty() ? " of its running time" : ""));
  }
  return join(parts, "; ");
}

}  // namespace gpusim
