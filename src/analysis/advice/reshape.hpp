// The same work, in other blocks or on more copies of its result.
#pragma once

#include <cstdint>
#include <vector>

#include "survey/loops.hpp"
#include "trace/trace_writer.hpp"

namespace gpusim::advice {

/// The launch with its warps in blocks of `warps`, each with its share of the shared memory.
KernelInfo regrouped(const KernelInfo& launch, unsigned warps);
void write_regrouped(TraceWriter& trace, const KernelReader& kernel, unsigned warps);

/// Each block from the ordinal `first` on becomes `parts` blocks. They take the iterations of the
/// loops in turn, as in a grid-stride loop, and each runs all the code outside the loops.
void write_split(TraceWriter& trace, const KernelReader& kernel, const std::vector<Loop>& loops,
                 std::uint64_t first, std::uint64_t parts);

/// The blocks take turns at so many copies of whatever their global atomics update. In a grid of
/// fewer blocks than that, the warps do.
void write_with_copies(TraceWriter& trace, const KernelReader& kernel, std::uint64_t copies);

}  // namespace gpusim::advice
