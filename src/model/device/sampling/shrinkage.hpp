#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace gpusim {

/// Something's progress in the first and the second half of a window.
using Halves = std::array<double, 2>;

/// Predicts each item's progress in another whole window. Some of the differences between items
/// last, such as a scheduler's favour, and some are chance. Those that last show in both halves, so
/// each item is drawn towards its group's mean, and each group towards the mean of all, by as much
/// as the halves fail to agree. The items of a group are consecutive.
std::vector<double> shrink_within_groups(std::span<const Halves> items,
                                         std::span<const std::size_t> groups);

}  // namespace gpusim
