// The bytes through each level of memory. The screen's table and the HTML report's diagram both
// take their figures from here.
#pragma once

#include <optional>
#include <string_view>

#include "render/estimates.hpp"
#include "render/margins.hpp"

namespace gpusim {

/// What a level was asked to read and write. That is less than the levels above it receive, where
/// one read serves several of them.
struct LevelTraffic {
  std::string_view name;
  Figure read;  ///< In bytes.
  Figure written;
  std::optional<Figure> bandwidth;  ///< Of both, in GB/s, unless the kernel's time is unknown.
  /// One more figure, marked: "85%". It is empty if there is none.
  std::string remark_figure;
  std::string_view remark;  ///< What follows it: "of reads hit".

  bool is_used() const { return read.value + written.value > 0; }
};

struct TrafficByLevel {
  LevelTraffic l1;  ///< With texture fetches.
  LevelTraffic tma;
  LevelTraffic l2;
  LevelTraffic dram;
};

/// `margins` marks the remarks' figures.
TrafficByLevel traffic_by_level(const KernelResult& result, Margins& margins);

}  // namespace gpusim
