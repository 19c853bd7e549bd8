#include "capture/launch_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {
namespace {

LaunchRange read_range(std::string_view text) {
  const auto range = parse_number_range(text);
  if (!range || range->first == 0) {
    throw InputError(
        fmt::format("--launches takes numbers from 1 and rising ranges, as in 3-5,9,100-; not {}",
                    quote(text)));
  }
  return {range->first, range->second};
}

}  // namespace

LaunchFilter read_launch_filter(const std::vector<std::string>& kernels,
                                const std::vector<std::string>& launches, bool profiler_range,
                                std::uint64_t nth_of_each) {
  LaunchFilter filter{.name_pattern = join(kernels, "|"),
                      .profiler_range = profiler_range,
                      .nth_of_each = nth_of_each};
  for (const std::string& list : launches) {
    std::ranges::transform(split(list, ','), std::back_inserter(filter.ranges), read_range);
  }
  try {
    const LaunchChooser trial(filter);
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("--kernel takes a regular expression, and {} is none: {}",
                                 quote(filter.name_pattern), error.what()));
  }
  return filter;
}

}  // namespace gpusim::capture
