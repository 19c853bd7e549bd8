#pragma once

#include "gpusim/error.hpp"

namespace gpusim {

/// Scoreboards and messages pack a cycle into 43 bits, and a program has one clock throughout.
inline void check_time_limit(double cycle) {
  constexpr double kMostCycles = 0x1p42;
  if (cycle > kMostCycles) {
    throw InputError(
        "the program would run for more than 2^42 SM cycles, which is over half an hour at 2 GHz "
        "and the most that can be simulated");
  }
}

}  // namespace gpusim
