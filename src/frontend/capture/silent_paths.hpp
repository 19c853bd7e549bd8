// What can happen between two records in a kernel with Hopper's asynchronous instructions, of which
// only those on mbarriers leave any.
#pragma once

#include <cstdint>
#include <vector>

#include "capture/sites.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {

/// Whether a warp whose look at an mbarrier fails does no work before its next look.
bool is_spin(const SlicedCode& code, const std::vector<Site>& sites, std::uint32_t look);

/// Whether the ways from a branch differ in the copies or products to which they lead before any
/// record, so that a wrong guess there would lose some.
bool decides_silent_work(const SlicedCode& code, const std::vector<Site>& sites,
                         std::uint32_t branch);

}  // namespace gpusim::capture
