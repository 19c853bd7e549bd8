#pragma once

#include "config/gpu_config.hpp"

namespace gpusim {

/// Throws InputError if values that are each in range do not fit together.
/// A message names its keys in full: Config adds the file and line that set the first of them.
void check_values_fit(const GpuConfig& gpu);

}  // namespace gpusim
