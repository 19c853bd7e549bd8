#include "runtime/stopwatch.hpp"

#include <utility>

#include "device/live_simulation.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim {
namespace {

/// What two events with nothing between them read: gap.events_alone in kernels/programs.
constexpr double kEventPairMicroseconds = 1.3;

}  // namespace

Stopwatch::Stopwatch(Config config, SimulationOptions options)
    : config_(std::move(config)), options_(std::move(options)) {}

Stopwatch::~Stopwatch() = default;

double Stopwatch::microseconds_between(TraceWriter& trace, std::uint64_t start_marker,
                                       std::uint64_t stop_marker) {
  if (start_marker == stop_marker) {
    return 0;
  }
  std::shared_ptr<const TraceFile> so_far = trace.so_far();
  if (!simulation_) {
    simulation_ = std::make_unique<LiveSimulation>(std::move(so_far), config_, options_);
  }
  const double start = simulation_->microseconds_at(start_marker);
  const double elapsed = simulation_->microseconds_at(stop_marker) - start;
  // Markers are numbered in the order of their records.
  const bool forwards = elapsed != 0 ? elapsed > 0 : stop_marker > start_marker;
  return elapsed + (forwards ? kEventPairMicroseconds : -kEventPairMicroseconds);
}

}  // namespace gpusim
