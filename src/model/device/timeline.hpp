#pragma once

#include <cstdint>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// Cuts a kernel of unknown length into a bounded number of slices of time: whenever there are too
/// many, neighbours merge.
class TimelineRecorder {
 public:
  /// Running totals, but for the warps, which are those resident at the time.
  struct Reading {
    std::uint64_t cycle = 0;
    std::uint64_t instructions = 0;
    std::uint64_t resident_warps = 0;
    std::uint64_t l2_bytes = 0;
    std::uint64_t dram_read_bytes = 0;
    std::uint64_t dram_write_bytes = 0;
  };

  /// Cycles must ascend.
  void add(const Reading& reading);
  /// What happened after `end`, such as the last write-backs, counts for the last slice.
  std::vector<TimeSlice> finish(std::uint64_t end);

 private:
  std::vector<TimeSlice> slices_;
  std::uint64_t slice_cycles_ = 1;
  Reading last_;
};

}  // namespace gpusim
