#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "gpusim/simulate.hpp"

namespace gpusim {

class LiveSimulation;
class TraceWriter;

/// Gives cudaEventElapsedTime its answer from the simulator. Nothing is simulated until the first
/// question, and no step twice.
class Stopwatch {
 public:
  Stopwatch(Config config, SimulationOptions options);
  ~Stopwatch();

  /// What the GPU's own timer would read between two markers that are recorded in `trace`; negative
  /// if they are the wrong way round. It is always the same trace, with no kernel or graph open.
  /// Throws as simulate() does, and cannot be used after that.
  double microseconds_between(TraceWriter& trace, std::uint64_t start_marker,
                              std::uint64_t stop_marker);

 private:
  Config config_;
  SimulationOptions options_;
  std::unique_ptr<LiveSimulation> simulation_;
};

}  // namespace gpusim
