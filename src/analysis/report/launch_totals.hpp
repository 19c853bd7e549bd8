// The launches of a run, added up by kernel name. The screen and the HTML report both show these.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/spans.hpp"
#include "render/estimates.hpp"
#include "report/launch_names.hpp"
#include "report/launch_schedule.hpp"
#include "stats/limits.hpp"

namespace gpusim {

/// Some launches, added up.
struct LaunchTotals {
  std::uint64_t launches = 0;
  std::uint64_t longest_number = 0;
  double longest_microseconds = -1;
  Figure sum_us;  ///< An incomplete launch adds nothing.
  Figure dram_bytes;
  Figure inherited_bytes;
  bool incomplete = false;
  BottleneckTally bottlenecks;
  std::vector<TimeSpan> spans;  ///< When each ran. They are known once the program has ended.

  void add(const LaunchTotals& more);
  /// The time in which any of them is under way.
  Figure microseconds() const;
  /// What would save most over all of them.
  std::string bottleneck() const;
};

LaunchTotals totals_of(const KernelResult& result);

class TotalsByName {
 public:
  /// A name as the trace has it, and its launches.
  using Entry = std::pair<const std::string, LaunchTotals>;

  /// Returns the totals of its name so far.
  const LaunchTotals& add(const KernelResult& result);
  /// Call it once the program has ended, so that time in which launches overlap counts once.
  void add_spans(const LaunchSchedule& schedule, const LaunchNames& names);

  /// The costliest first. Before them come those whose time is unknown, as it may be the longest.
  std::vector<const Entry*> ranked() const;
  LaunchTotals all() const;

 private:
  std::map<std::string, LaunchTotals> by_name_;
};

}  // namespace gpusim
