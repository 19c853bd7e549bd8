// Where a whole program's time went. Steps overlap, so a time here is one in which something is
// true, and not a sum over steps, unless it says so. "Copies" are all steps but kernels.
#pragma once

#include <cstdint>
#include <vector>

#include "base/spans.hpp"
#include "gpusim/program.hpp"

namespace gpusim {

/// With its launch.
TimeSpan span_of(const ProgramStep& step);
/// Without its launch.
TimeSpan running_span_of(const ProgramStep& step);
bool is_migration(Activity activity);
bool is_copy_or_memset(Activity activity);
/// Exactly 100 if the two differ only by rounding, so that a whole does not show as ">99%".
double percent_of_time(double part_us, double whole_us);
/// The kernels' places among the steps, in the order in which their results are handed over.
std::vector<std::size_t> kernel_steps(const ProgramResult& program);
/// By how much the sum of the kernels' times exceeds the time in which any is under way.
double kernel_time_counted_again(const ProgramResult& program);

struct ProgramTime {
  // In which any step of a kind is under way, with its launch.
  double kernels_us = 0;
  double copies_us = 0;  ///< With memsets, but without migration.
  double migration_us = 0;
  double idle_us = 0;  ///< In which none is, as work passes between engines or waits to launch.

  // In which steps run at once. A step that is still being launched does not count.
  double kernels_overlap_us = 0;
  double kernels_and_copies_overlap_us = 0;
  double copies_overlap_us = 0;
  std::size_t most_kernels_at_once = 0;

  double launch_sum_us = 0;      ///< The sum of every step's launch overhead or gap.
  double exposed_launch_us = 0;  ///< In which steps are being launched and none runs.
};

ProgramTime time_of(const ProgramResult& program);

/// What ran at the same time as a kernel.
struct Overlap {
  struct Neighbour {
    std::size_t step = 0;  ///< A place in ProgramResult::steps.
    double microseconds = 0;
  };
  static constexpr std::size_t kMostNeighbours = 8;

  double with_kernels_us = 0;
  double with_copies_us = 0;
  std::uint64_t kernels = 0;          ///< How many it ran beside.
  std::vector<Neighbour> neighbours;  ///< Those of them that it ran beside longest, in that order.
};

/// One for each step. Those of steps that are not kernels are empty.
std::vector<Overlap> overlaps_of(const ProgramResult& program);

}  // namespace gpusim
