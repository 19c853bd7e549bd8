#include "device/launch_timing.hpp"

#include <algorithm>
#include <cmath>

namespace gpusim {
namespace {

/// A lone transfer's latency was measured with its launch, which can be no longer than that.
double overhead_of(const Work& work, const LaunchConfig& launch) {
  const double overhead = launch.overhead;
  return work.kind == Work::Kind::Kernel ? overhead : std::min(overhead, std::floor(work.latency));
}

/// In picoseconds. A graph as a whole is ordered as a kernel of its stream is.
std::uint64_t gap_between(const Queue& earlier, const Queue& later, const LaunchConfig& launch) {
  if (later.graph != 0 && earlier.graph == later.graph) {
    return launch.graph.gap;
  }
  const bool by_event = earlier.stream != later.stream && earlier.graph == 0 && later.graph == 0;
  return launch.stream.gap + (by_event ? launch.event_gap : 0);
}

}  // namespace

const QueuedLaunchConfig& timing_in(const Queue& queue, const LaunchConfig& launch) {
  return queue.graph != 0 ? launch.graph : launch.stream;
}

LaunchTiming time_launch(const Work& work, const Queue& queue, const Antecedents& before,
                         const GpuConfig& gpu) {
  LaunchTiming timing;
  const auto consider = [&timing](double since, double cost, bool queued) {
    if (since + cost > timing.due) {
      timing = {since + cost, cost, queued};
    }
  };
  const auto cycles = [&gpu](std::uint64_t time) {
    return std::round(TaskClock(gpu).cycles(time));
  };
  consider(before.ready_on(Engine::Compute), overhead_of(work, gpu.launch), /*queued=*/false);
  consider(before.queued_end, cycles(gap_between(before.queued_in, queue, gpu.launch)),
           /*queued=*/true);
  consider(before.trigger, cycles(timing_in(queue, gpu.launch).trigger_gap), /*queued=*/true);

  // An overhead that began while a predecessor still ran is the task's own only from its end.
  constexpr double kRoundingSlack = 1e-3;
  timing.cost = std::min(timing.cost, std::floor(timing.due - before.end + kRoundingSlack));
  return timing;
}

}  // namespace gpusim
