#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "gpusim/config.hpp"
#include "gpusim/program.hpp"
#include "gpusim/results.hpp"
#include "gpusim/trace.hpp"

namespace gpusim {

enum class Caches : std::uint8_t {
  /// Each kernel runs alone, from empty caches, as it does under Nsight Compute.
  Cold,
  /// The whole trace runs on one GPU. Caches keep what earlier kernels and copies left in them, and
  /// the work of different streams overlaps.
  Carried,
};

struct Progress {
  std::uint64_t instructions_done = 0;
  std::uint64_t instructions_total = 0;
};

struct SimulationOptions {
  Caches caches = Caches::Carried;
  /// Places in Trace::kernels() to simulate, ascending; all of them if absent.
  std::optional<std::vector<std::size_t>> kernels;
  /// Whether to fill in KernelResult::timeline and ProgramResult::link.
  bool timeline = false;
  /// Whether to fill in KernelResult::blocks.
  bool blocks = false;
  /// Host threads; 0 chooses by the cores available. Results do not depend on it.
  unsigned threads = 0;
  /// Called often, on the calling thread.
  std::function<void(const Progress&)> on_progress;
  /// With carried caches, runs each kernel alone and with the overhead of a lone launch, as Nsight
  /// Compute does with `--cache-control none`.
  bool serialize = false;
  /// With cold caches, each kernel finds the dirty lines that Nsight Compute leaves in the L2 when
  /// it replays a kernel: l2.replay_dirty.
  bool replayed = false;
  /// Simulates a part of the work and estimates the rest: see docs/sampling.md.
  bool sample = false;
};

/// Simulates a trace, and hands each kernel's result to `on_result`, if there is one, in the order
/// of the launches. Returns the whole program, with its copies, in time.
/// Throws InputError if a block cannot fit on an SM, or if a block's barriers can never complete.
ProgramResult simulate(const Trace& trace, const Config& config, const SimulationOptions& options,
                       const std::function<void(KernelResult)>& on_result);

/// The same, keeping every kernel's result.
std::vector<KernelResult> simulate(const Trace& trace, const Config& config,
                                   const SimulationOptions& options = {});

}  // namespace gpusim
