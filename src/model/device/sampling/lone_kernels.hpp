#pragma once

#include <span>
#include <vector>

#include "device/program/task.hpp"

namespace gpusim {

/// For each task, whether it is work for the SMs that all such earlier work precedes and all later
/// follows, if only programmatically. Nothing can then take the SMs from it. The answer starts at
/// the task `first`, which must be 0 or such a task.
std::vector<bool> find_lone_kernels(std::span<const Task> tasks, TaskId first = 0);

}  // namespace gpusim
