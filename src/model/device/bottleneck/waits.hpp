#pragma once

#include "device/bottleneck/evidence.hpp"

namespace gpusim::bottleneck {

/// The warps' time by what would shorten it, as shares from 0 to 1. A warp at a barrier waits for
/// whatever the others wait for, so that time is shared out between the rest.
struct Waits {
  double memory = 0;      ///< For the L2 and DRAM.
  double wires = 0;       ///< The part of that which an idle memory system would take too.
  double dram_wires = 0;  ///< The part of that which hits in the L2 would not.
  double fences = 0;      ///< These are not among the waits for memory.
  double sm_latency = 0;  ///< For arithmetic, branches, barriers and hits in the SM's own memories.
  double schedulers = 0;  ///< For a turn to issue, or for an arithmetic unit.
  double tensor = 0;
  double data_path = 0;  ///< For its queue, and for the replays of bank conflicts.
  double constant_replays = 0;
  double constant_misses = 0;
  double instruction_misses = 0;
  double network = 0;  ///< For other SMs of the cluster.

  // These three are shares of all the time.
  double barriers = 0;
  double queues = 0;  ///< Behind other warps of the SM, in any queue.
  double global_queue = 0;
};

Waits waits_of(const Evidence& run);

}  // namespace gpusim::bottleneck
