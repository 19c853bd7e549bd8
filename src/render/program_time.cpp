#include "render/program_time.hpp"

#include <algorithm>
#include <functional>

namespace gpusim {
namespace {

bool is_kernel(Activity activity) {
  return activity == Activity::Kernel;
}

bool is_anything(Activity /*activity*/) {
  return true;
}

std::vector<TimeSpan> spans_of(const ProgramResult& program,
                               const std::function<bool(Activity)>& counts,
                               TimeSpan (*span)(const ProgramStep&)) {
  std::vector<TimeSpan> spans;
  for (const ProgramStep& step : program.steps) {
    if (counts(step.activity)) {
      spans.push_back(span(step));
    }
  }
  return spans;
}

/// Rounding errors in sums of many times must not show as a gap.
double beyond_rounding(double microseconds, double whole_us) {
  constexpr double kRounding = 1e-9;
  return microseconds > kRounding * whole_us ? microseconds : 0;
}

void add_neighbour(Overlap& overlap, const Overlap::Neighbour& neighbour) {
  std::vector<Overlap::Neighbour>& longest = overlap.neighbours;
  ++overlap.kernels;
  if (longest.size() == Overlap::kMostNeighbours) {
    if (neighbour.microseconds <= longest.back().microseconds) {
      return;
    }
    longest.pop_back();
  }
  longest.insert(std::ranges::upper_bound(longest, neighbour.microseconds, std::greater(),
                                          &Overlap::Neighbour::microseconds),
                 neighbour);
}

/// The GPU limits how many kernels run at once, so the pairs grow only linearly with the kernels.
void find_neighbours(const std::vector<std::size_t>& steps, const std::vector<TimeSpan>& spans,
                     std::vector<Overlap>& overlaps) {
  std::vector<std::size_t> running;
  for (const std::size_t kernel : order_by_start(spans)) {
    const TimeSpan& span = spans[kernel];
    if (!is_clearly_after(span.end, span.start)) {
      continue;
    }
    std::erase_if(running, [&](std::size_t other) {
      return !is_clearly_after(spans[other].end, span.start);
    });
    for (const std::size_t other : running) {
      const double shared = std::min(span.end, spans[other].end) - span.start;
      add_neighbour(overlaps[steps[kernel]], {steps[other], shared});
      add_neighbour(overlaps[steps[other]], {steps[kernel], shared});
    }
    running.push_back(kernel);
  }
}

}  // namespace

TimeSpan span_of(const ProgramStep& step) {
  return {step.start_us, step.start_us + step.time_us};
}

TimeSpan running_span_of(const ProgramStep& step) {
  return {step.start_us + std::min(step.launch_us, step.time_us), step.start_us + step.time_us};
}

bool is_migration(Activity activity) {
  return activity == Activity::PageFaults || activity == Activity::PrefetchToDevice ||
         activity == Activity::PrefetchToHost;
}

bool is_copy_or_memset(Activity activity) {
  return !is_kernel(activity) && !is_migration(activity);
}

double percent_of_time(double part_us, double whole_us) {
  if (whole_us <= 0) {
    return 0;
  }
  return beyond_rounding(whole_us - part_us, whole_us) > 0 ? 100 * (part_us / whole_us) : 100;
}

std::vector<std::size_t> kernel_steps(const ProgramResult& program) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    if (is_kernel(program.steps[place].activity)) {
      places.push_back(place);
    }
  }
  return places;
}

double kernel_time_counted_again(const ProgramResult& program) {
  return time_counted_again(spans_of(program, is_kernel, span_of));
}

ProgramTime time_of(const ProgramResult& program) {
  const auto under_way = [&program](bool (*counts)(Activity)) {
    return Cover(spans_of(program, counts, span_of)).length();
  };
  const std::vector<TimeSpan> kernels = spans_of(program, is_kernel, running_span_of);
  const std::vector<TimeSpan> copies = spans_of(program, std::not_fn(is_kernel), running_span_of);
  const double busy = under_way(is_anything);
  const double running = Cover(spans_of(program, is_anything, running_span_of)).length();
  ProgramTime time{
      .kernels_us = under_way(is_kernel),
      .copies_us = under_way(is_copy_or_memset),
      .migration_us = under_way(is_migration),
      .idle_us = beyond_rounding(program.time_us - busy, program.time_us),
      .kernels_overlap_us = Cover(kernels, 2).length(),
      .kernels_and_copies_overlap_us = Cover(kernels).length_within(Cover(copies)),
      .copies_overlap_us = Cover(copies, 2).length(),
      .most_kernels_at_once = kernels.empty() ? 0 : std::ranges::max(assign_lanes(kernels)) + 1,
      .exposed_launch_us = beyond_rounding(busy - running, program.time_us)};
  for (const ProgramStep& step : program.steps) {
    time.launch_sum_us += step.launch_us;
  }
  return time;
}

std::vector<Overlap> overlaps_of(const ProgramResult& program) {
  const std::vector<std::size_t> steps = kernel_steps(program);
  const std::vector<TimeSpan> spans = spans_of(program, is_kernel, running_span_of);
  const Cover several_kernels(spans, 2);
  const Cover copies(spans_of(program, std::not_fn(is_kernel), running_span_of));
  std::vector<Overlap> overlaps(program.steps.size());
  for (std::size_t kernel = 0; kernel < steps.size(); ++kernel) {
    overlaps[steps[kernel]].with_kernels_us = several_kernels.length_within(spans[kernel]);
    overlaps[steps[kernel]].with_copies_us = copies.length_within(spans[kernel]);
  }
  find_neighbours(steps, spans, overlaps);
  return overlaps;
}

}  // namespace gpusim
