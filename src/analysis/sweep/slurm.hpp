// A sweep as Slurm job arrays. The store is all the state that there is: a task puts its result
// there, and a mark beside it says which task a run was given to.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sweep/plan.hpp"
#include "sweep/store.hpp"

namespace gpusim::sweep {

enum class Stage : std::uint8_t { Running, Queued, Failed, NotSubmitted };

struct UnfinishedRun {
  Run run;
  Stage stage = Stage::NotSubmitted;
  std::string task;     ///< As Slurm names it, such as "12_3"; empty if it had none.
  std::string failure;  ///< Also for a task that ended without its result, as on a time limit.
};

struct SlurmStatus {
  std::size_t done = 0;
  std::vector<UnfinishedRun> unfinished;

  std::vector<Run> runs_at(Stage stage) const;
  /// Those that are running or queued.
  std::size_t active() const;
};

/// These throw std::runtime_error with Slurm's own words if one of its commands fails.
SlurmStatus ask_slurm(const Plan& plan, const Store& store);

struct JobArray {
  std::string job;
  std::size_t tasks = 0;
  std::size_t runs = 0;
};

/// Shares the runs out between at most `most_tasks`, in as many arrays as the cluster's limit
/// needs.
void submit_to_slurm(const Plan& plan, const Store& store, const std::vector<Run>& runs,
                     std::size_t most_tasks, const std::function<void(const JobArray&)>& on_array);

/// Cancels the tasks of the active runs.
void cancel_in_slurm(const SlurmStatus& status);

}  // namespace gpusim::sweep
