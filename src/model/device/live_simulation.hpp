#pragma once

#include <cstdint>
#include <memory>

#include "gpusim/simulate.hpp"

namespace gpusim {

class TraceFile;

/// Simulates a trace while it is still being written, to tell a running program when its CUDA
/// events were reached.
///
/// One GPU runs up to the marker that is asked about, and is paused there with its caches and any
/// other streams' work as they are. A program asks only after it has waited for that marker, so all
/// that it adds later starts later, and the times are those of the whole trace's simulation.
class LiveSimulation {
 public:
  /// `trace` is from TraceWriter::so_far(). Of the options, `caches`, `serialize`, `threads` and
  /// `on_progress` are used; the total that the last is told grows with the trace.
  LiveSimulation(std::shared_ptr<const TraceFile> trace, const Config& config,
                 const SimulationOptions& options);
  ~LiveSimulation();

  /// When the GPU reaches the marker's latest record, in microseconds from the program's start.
  /// The marker must have been recorded. Throws as simulate() does, and cannot be used after that.
  double microseconds_at(std::uint64_t marker);

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace gpusim
