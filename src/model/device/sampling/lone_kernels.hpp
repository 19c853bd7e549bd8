#pragma once

#include <span>
#include <vector>

#include "device/program/task.hpp"

namespace gpusim {

/// For each task, whether it is work for the SMs that all such earlier work precedes and all later
/// follows, if only programmatically. Nothing can then take the SMs from it.
std::vector<bool> find_lone_kernels(std::span<const Task> tasks);

}  // namespace gpusim
