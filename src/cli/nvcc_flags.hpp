// The ways in which nvcc is told the GPU to compile for, which users paste from their builds.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpusim::cli {

/// Makes "--flag=-arch=sm_90a" of "-arch sm_90a", and likewise for -gencode, up to any "--".
std::vector<std::string> with_nvcc_flags_passed(const std::vector<std::string>& words);

/// Takes those out of a compiler's flags. Returns the newest architecture that they name and that
/// gpusim executes, or else any that they name.
std::optional<std::string> take_architecture(std::vector<std::string>& flags);

}  // namespace gpusim::cli
