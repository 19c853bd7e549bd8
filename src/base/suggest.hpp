#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

/// The candidate at the least edit distance from `typed`, ignoring case.
std::string nearest(std::string_view typed, const std::vector<std::string>& candidates);

/// " (did you mean 'x'?)" for the nearest candidate, or nothing if none is at all like it.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace gpusim
