#pragma once

namespace gpusim {

/// The times that the command processor needs of a launch that is not simulated, in cycles.
struct StandIn {
  double active = 0;  ///< From its first block to its end.
  /// How much of that comes after its programmatic primary has let it resume; all, if it has none.
  double after_resuming = 0;
  double after_triggering = 0;  ///< And after it has let its own dependent start.
};

}  // namespace gpusim
