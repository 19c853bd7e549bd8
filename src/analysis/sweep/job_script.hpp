#pragma once

#include <span>
#include <string>
#include <vector>

#include "sweep/store.hpp"

namespace gpusim::sweep {

/// The runs that one task of a job array does in turn.
using Task = std::vector<Run>;

/// A shell script that does the task named by $SLURM_ARRAY_TASK_ID. Each run is a sweep of one
/// point, spelt out in full, so that study and config files can be edited while jobs wait.
/// Throws InputError for a trace that another process could not open, such as a pipe.
std::string job_script(const std::filesystem::path& program, const Plan& plan, const Store& store,
                       std::span<const Task> tasks);

}  // namespace gpusim::sweep
