#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "gpusim/program.hpp"
#include "render/estimates.hpp"
#include "render/program_time.hpp"

namespace gpusim {

/// The members of a step that a sampled run may estimate, for its JSON and its CSV row.
class StepEstimates {
 public:
  struct Member {
    std::string_view key;
    MetricUnit unit;
  };
  static constexpr std::array<Member, 6> kMembers{{{"start_us", MetricUnit::Microseconds},
                                                   {"time_us", MetricUnit::Microseconds},
                                                   {"beside_kernels_us", MetricUnit::Microseconds},
                                                   {"beside_copies_us", MetricUnit::Microseconds},
                                                   {"dram_read_bytes", MetricUnit::Bytes},
                                                   {"dram_write_bytes", MetricUnit::Bytes}}};
  using Intervals = std::array<std::optional<Interval>, kMembers.size()>;

  /// Call it for each kernel, in order.
  void add(const KernelResult& result);
  /// One for each step. `overlaps` is from overlaps_of().
  std::vector<Intervals> of(const ProgramResult& program,
                            const std::vector<Overlap>& overlaps) const;

 private:
  struct Traffic {
    std::optional<Interval> read;
    std::optional<Interval> written;
  };

  std::vector<Traffic> traffic_;  ///< Of each launch.
};

}  // namespace gpusim
