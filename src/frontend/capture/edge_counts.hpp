#pragma once

#include <cstdint>
#include <vector>

#include "capture/execution_counts.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// For each instruction, how many times some lanes of a warp left by each of its edges. A branch at
/// which warps diverge has more departures than executions.
using EdgeCounts = std::vector<std::vector<std::uint64_t>>;

/// Solves for them by flow conservation: an instruction runs once for each arrival.
EdgeCounts count_edges(const Listing& listing, const ExecutionCounts& counts);

}  // namespace gpusim::capture
