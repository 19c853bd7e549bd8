#pragma once

#include "device/dependences.hpp"

namespace gpusim {

/// When work for the SMs can start, and what it pays to be launched. Its times are in SM cycles.
struct LaunchTiming {
  double due = kLongAgo;
  double cost = 0;      ///< A whole number.
  bool queued = false;  ///< The cost is a gap after other work on the SMs, and not the overhead.
};

const QueuedLaunchConfig& timing_in(const Queue& queue, const LaunchConfig& launch);

/// A launch pays the overhead after the host or another engine, a gap after work on the SMs, and a
/// shorter one after its primary's trigger. Whichever of them ends last is its cost.
LaunchTiming time_launch(const Work& work, const Queue& queue, const Antecedents& before,
                         const GpuConfig& gpu);

}  // namespace gpusim
