// What the paths that serve an access in passes have in common.
#pragma once

#include "sim/time.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// When an access has its turn, and when its result can be used.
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
