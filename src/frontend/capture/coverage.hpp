// Says what a captured kernel's trace lacks or assumes.
#pragma once

#include <cstdint>
#include <vector>

#include "capture/execution_counts.hpp"
#include "capture/hints.hpp"
#include "capture/sites.hpp"
#include "gpusim/kernel_info.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {

/// What came of walking all of a kernel's warps.
struct WalkSummary {
  std::vector<std::uint64_t> executions;  ///< Of each instruction, with at least one lane.
  std::uint64_t instructions = 0;
  std::uint64_t unrecorded_warps = 0;
  std::uint64_t outside_records = 0;
  std::uint64_t resyncs = 0;
  bool polls = false;
  bool had_to_choose = false;
};

std::vector<Note> coverage_notes(const Listing& listing, const std::vector<Site>& sites,
                                 const ExecutionCounts& counts, const Hints& hints,
                                 const WalkSummary& walk);

}  // namespace gpusim::capture
