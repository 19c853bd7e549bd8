// Says what a captured kernel's trace lacks or assumes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture/sites.hpp"
#include "capture/slice.hpp"
#include "capture/warp_walker.hpp"
#include "gpusim/kernel_info.hpp"

namespace gpusim::capture {

/// What came of walking all of a kernel's warps.
struct WalkSummary {
  std::vector<std::uint64_t> executions;  ///< Of each instruction, with at least one lane.
  std::uint64_t unrecorded_warps = 0;
  std::uint64_t outside_records = 0;
  Doubts doubts;
  std::uint64_t blocks_with_doubtful_arrivals = 0;
  bool lacks_arrivals = false;  ///< The barriers' counts did not settle those.
  /// Why Hopper's asynchronous instructions were written without their arguments, if they were.
  std::optional<std::string> lacks_arguments;
};

std::vector<Note> coverage_notes(const SlicedCode& code, const std::vector<Site>& sites,
                                 const WalkSummary& walk);

}  // namespace gpusim::capture
