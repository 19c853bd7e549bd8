#pragma once

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <thread>

namespace gpusim {

/// The cores that this process may use, which under a job scheduler are fewer than the host has.
inline unsigned available_cores() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return known ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency();
}

struct CoreShares {
  unsigned workers = 1;
  unsigned threads_each = 1;  ///< As SimulationOptions::threads.
};

/// Divides `threads`, or every core for 0, between simulations. A simulation to a core scales
/// better than threads within one, so those get only what is left over.
inline CoreShares share_cores(unsigned threads, std::size_t simulations) {
  const unsigned cores = threads != 0 ? threads : std::max(available_cores(), 1U);
  const auto workers = static_cast<unsigned>(std::clamp<std::size_t>(simulations, 1, cores));
  return {workers, workers == 1 ? threads : cores / workers};
}

}  // namespace gpusim
