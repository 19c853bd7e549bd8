// What the units that serve an access in several passes (wavefronts) have in common.
#pragma once

#include "sim/time.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// When the service of an access starts, and when its result can be used.
struct Service {
  Cycle start = 0;
  Cycle ready = 0;
};

inline void count_request(Counts<InstructionCount>& counts, unsigned wavefronts, unsigned ideal) {
  ++counts[InstructionCount::Requests];
  counts[InstructionCount::Wavefronts] += wavefronts;
  counts[InstructionCount::IdealWavefronts] += ideal;
}

}  // namespace gpusim
