// Hopper's copies and products leave no record, so the records cannot show that one was skipped.
#pragma once

#include <cstdint>
#include <vector>

#include "capture/sites.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {

/// Whether the ways from a branch differ in the copies or products to which they lead before any
/// record, so that a wrong guess there would lose some.
bool decides_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                         std::uint32_t branch);

}  // namespace gpusim::capture
