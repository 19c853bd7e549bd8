#pragma once

#include <cstdint>

namespace gpusim::ptx {

/// How fast the clocks that a kernel reads advance. Execution comes before simulation, so they show
/// the time of a warp that has its scheduler to itself and never waits for memory. A loop that only
/// watches the clock then takes as long in the simulation as it asks for.
///
/// The defaults are an H100's, for a launch that is traced with no config.
struct Pace {
  double megahertz = 1980;
  unsigned taken_branch = 5;  ///< Cycles, added to the branch's stall count.
  // PTX has no stall counts, so these cycles stand in for them.
  unsigned dependent_instruction = 4;
  unsigned control_instruction = 5;
  unsigned guard = 13;  ///< From a comparison to the branch that it guards.

  std::uint64_t nanoseconds(std::uint64_t cycles) const {
    return static_cast<std::uint64_t>(static_cast<double>(cycles) * 1000 / megahertz);
  }
};

}  // namespace gpusim::ptx
