// Where a warp tries again after a look at an mbarrier's phase has failed.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "capture/sites.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {

/// Whether a warp whose look fails does no work before its next look.
bool is_spin(const SlicedCode& code, const std::vector<Site>& sites, std::uint32_t look);

/// Libraries look early, work on, and later wait only if that look failed. These are the looks of
/// that wait. There are none if the result decides anything else, or if the warp could stall for
/// the result before work that the phase may depend on.
std::set<std::uint32_t> retries_of(const SlicedCode& code, const std::vector<Site>& sites,
                                   std::uint32_t look);

}  // namespace gpusim::capture
