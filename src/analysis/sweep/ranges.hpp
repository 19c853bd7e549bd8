#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/key.hpp"

namespace gpusim::sweep {

/// More points than this are taken for a mistake, such as a step in bytes where MiB were meant.
constexpr std::size_t kMostPoints = 20'000;

/// Whether a key's values are amounts, rather than names.
bool has_scale(const Key& key);

/// What stands between the ends of a range.
constexpr std::string_view kThrough = "..";

/// The values of FIRST..LAST:STEP or FIRST..LAST:xFACTOR, with their units. A count may go without
/// a step. Throws InputError, naming the key.
std::vector<std::string> expand_range(const Key& key, std::string_view text);

}  // namespace gpusim::sweep
