// A sweep as Slurm job arrays, as `gpusim sweep --slurm` does. All state is in the store: a task
// puts its result there, and a file beside it says which task a run was given to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "gpusim/sweep.hpp"

namespace gpusim::sweep {

enum class Stage : std::uint8_t { Running, Queued, Failed, NotSubmitted };

struct UnfinishedRun {
  Run run;
  Stage stage = Stage::NotSubmitted;
  std::string task;     ///< "12_3", or "12_3;cluster" on a named cluster; empty if it had none.
  std::string failure;  ///< Also for a task that ended without its result, as on a time limit.
};

struct SlurmStatus {
  std::size_t done = 0;
  std::vector<UnfinishedRun> unfinished;
  std::filesystem::path logs;  ///< The folder of the scripts and their output.

  std::vector<Run> runs_at(Stage stage) const;
  /// Those that are running or queued.
  std::size_t active() const;
  /// "4 runs: 1 done, 0 running, 3 queued, 0 failed, 0 not submitted".
  std::string tally() const;
};

struct SubmitOptions {
  /// The gpusim program that the tasks run. It must be built from the same sources as this library,
  /// or its results are stored as another build's.
  std::filesystem::path program;
  std::size_t most_tasks = SIZE_MAX;  ///< Each run has a task of its own, up to this many.
  bool resubmit = false;              ///< Submit the runs that failed, instead of the new ones.
};

// Of the SweepOptions, these use the stores and the log. They throw std::runtime_error with Slurm's
// own words if one of its commands fails.

SlurmStatus slurm_status(const Plan& plan, const SweepOptions& options = {});
/// Submits as many job arrays as the cluster's limit requires, and returns their job numbers,
/// each followed by ";cluster" if sbatch named one.
std::vector<std::string> slurm_submit(const Plan& plan, const SubmitOptions& submit,
                                      const SweepOptions& options = {});
/// Cancels the plan's running and queued runs, and returns their number.
std::size_t slurm_cancel(const Plan& plan, const SweepOptions& options = {});
/// Returns when no run is running or queued. `on_progress` may throw to stop waiting. It outlasts
/// a controller that does not answer for up to 30 minutes.
void slurm_wait(const Plan& plan, const SweepOptions& options = {},
                const std::function<void(std::size_t ended, std::size_t total)>& on_progress = {});
/// The results so far. A run whose task ended without a result counts as failed.
Results slurm_collect(const Plan& plan, const SweepOptions& options = {});

/// The tally, and why each failed run failed.
std::string status_as_text(const Plan& plan, const SlurmStatus& status);

}  // namespace gpusim::sweep
