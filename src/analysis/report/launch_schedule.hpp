#pragma once

#include <string>
#include <vector>

#include "gpusim/program.hpp"
#include "render/program_estimates.hpp"
#include "render/program_time.hpp"
#include "report/launch_names.hpp"

namespace gpusim {

/// When each launch of a run ran, and beside what. A launch is its place among the results.
class LaunchSchedule {
 public:
  /// Both must outlive it.
  LaunchSchedule(const ProgramResult& program, const LaunchNames& names);

  const ProgramStep& step(std::size_t launch) const { return program_.steps[steps_.at(launch)]; }
  /// A kernel's name, or else the kind of the step at this place in the program.
  std::string label_of_step(std::size_t place) const;
  /// The launch of the kernel at this place in the program.
  std::size_t launch_of_step(std::size_t place) const;

  /// The share of its running time in which other kernels ran too.
  Figure percent_beside_kernels(std::size_t launch) const;
  /// What it ran beside, and for how much of its running time; empty if it ran alone.
  std::string describe_overlap(std::size_t launch) const;

 private:
  Figure percent_of_launch(double microseconds, std::size_t launch) const;
  std::string describe_neighbours(std::size_t launch) const;

  const ProgramResult& program_;
  const LaunchNames& names_;
  std::vector<std::size_t> steps_;
  std::vector<Overlap> overlaps_;
  ScheduleFigures scheduled_;
};

}  // namespace gpusim
