#pragma once

#include "explain/survey.hpp"
#include "gpusim/trace.hpp"

namespace gpusim::explain {

/// A trace of this one kernel, in which the site's wasteful executions have ideal addresses.
///
/// Shared words are spread over the banks. Constant and local lanes all take the first's address.
/// Global elements are packed side by side, in the order of first use and within the range that
/// the site covered, and an execution that recurs goes back to the same place; so the kernel moves
/// the same data and keeps its reuse. Lanes that shared an address still do.
///
/// Under the rules of older GPUs, which ask for more than that, lane k takes the k-th element.
Trace without_waste(const KernelReader& kernel, const TracedSite& site, const Hardware& hardware);

/// False if the access is too narrow to coalesce, wherever its lanes point.
bool addresses_can_mend(const WarpAccess& access, const Hardware& hardware);

}  // namespace gpusim::explain
