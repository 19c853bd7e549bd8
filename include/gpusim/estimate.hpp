#pragma once

#include <cstdint>
#include <string>

namespace gpusim {

/// Where the exact simulation's value is expected to lie, at least nine times in ten. A figure of a
/// sampled run is an estimate if it has an interval, and otherwise equals the exact run's.
struct Interval {
  double low = 0;
  double high = 0;

  bool operator==(const Interval&) const = default;
};

/// What a sampled run did with one launch.
struct Sampling {
  enum class Method : std::uint8_t {
    Full,    ///< All of it was simulated.
    Part,    ///< Its steady state was measured, and more of the same was skipped.
    Reused,  ///< It took the figures of earlier launches that match it.
  };

  Method method = Method::Full;
  std::uint64_t simulated_instructions = 0;  ///< Warp instructions that were simulated in time.
  std::uint64_t like = 0;  ///< If reused, KernelInfo::number of the first launch that it matches.
  std::string reason;      ///< If in full, a phrase that says why nothing was skipped.
};

}  // namespace gpusim
