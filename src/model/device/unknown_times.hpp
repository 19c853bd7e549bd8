// An incomplete trace may lack copies and waits, and may hold spins that only waited for them. Its
// simulated time is then neither a result nor a bound, so it does not leave the simulator.
#pragma once

#include "gpusim/program.hpp"
#include "gpusim/results.hpp"

namespace gpusim {

// Each removes the times, and what derives from them, if the result's notes mark it incomplete.
void drop_unknown_times(KernelResult& result);
void drop_unknown_times(ProgramResult& program);

}  // namespace gpusim
