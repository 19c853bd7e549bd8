#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "capture/request.hpp"

namespace gpusim::capture {

/// The filter that the options of the same names describe. Throws InputError.
LaunchFilter read_launch_filter(const std::vector<std::string>& kernels,
                                const std::vector<std::string>& launches, bool profiler_range,
                                std::uint64_t nth_of_each);

}  // namespace gpusim::capture
