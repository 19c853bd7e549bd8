// Many simulations at once, on all cores.
#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "gpusim/simulate.hpp"

namespace gpusim {

struct Simulation {
  Trace trace;
  Config config;
  SimulationOptions options;  ///< Its `threads` and `on_progress` are for the batch to set.
};

/// The warp instructions of the kernels that it is to run.
std::uint64_t instructions_of(const Simulation& simulation);

struct BatchOptions {
  unsigned threads = 0;  ///< In all; 0 takes every core. Results do not depend on it.
  /// Of the whole batch. It is called on any thread, but on one at a time. If it throws, every
  /// simulation stops and the batch throws the same.
  std::function<void(const Progress&)> on_progress;
};

/// Calls `task` for each simulation, several at once, with its options and its share of the
/// threads.
void run_batch(const std::vector<Simulation>& simulations, const BatchOptions& options,
               const std::function<void(std::size_t place, const SimulationOptions&)>& task);

struct BatchOutcome {
  ProgramResult program;
  std::exception_ptr error;  ///< What the simulation threw, or null.
};

/// Hands over each kernel's result, with its simulation's place in the list, on any thread but on
/// one at a time. A failure does not stop the other simulations.
std::vector<BatchOutcome> simulate_batch(
    const std::vector<Simulation>& simulations, const BatchOptions& options,
    const std::function<void(std::size_t place, KernelResult)>& on_result);

}  // namespace gpusim
