#pragma once

#include <functional>
#include <vector>

#include "sweep/plan.hpp"
#include "sweep/store.hpp"

namespace gpusim::sweep {

/// What a shard has to do. Runs with the same key count as one.
struct Work {
  std::size_t stored = 0;
  std::vector<Run> missing;
};

Work find_work(const Plan& plan, const Store& store, const Shard& shard = {});

struct RunnerOptions {
  unsigned threads = 0;  ///< In all; 0 takes every core.
  std::function<void(const Progress&)> on_progress;
  std::function<void(const Run&, const std::optional<std::string>& failure)> on_end;
};

/// Simulates each run in a process of its own, and puts its result or its failure in the store.
void simulate_runs(const Plan& plan, const Store& store, const std::vector<Run>& runs,
                   const RunnerOptions& options);

}  // namespace gpusim::sweep
