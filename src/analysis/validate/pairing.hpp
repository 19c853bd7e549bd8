#pragma once

#include <optional>
#include <vector>

#include "gpusim/kernel_info.hpp"
#include "validate/profile.hpp"

namespace gpusim {

/// For each traced launch, the place of the measured one that is the same launch, if there is one.
///
/// With several streams the two lists may be in different orders, so launches pair by name, grid
/// and block, and among equals by occurrence.
std::vector<std::optional<std::size_t>> pair_kernels(const std::vector<KernelInfo>& traced,
                                                     const std::vector<MeasuredKernel>& measured);

}  // namespace gpusim
