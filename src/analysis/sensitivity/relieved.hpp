#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim::what_if {

/// The names of the bottlenecks that more of a resource of gpu_resources() relieves.
std::vector<std::string> bottlenecks_relieved_by(std::string_view resource);

}  // namespace gpusim::what_if
