// What can be a bottleneck, and how estimates of what each would save become a verdict.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpusim/results.hpp"
#include "gpusim/totals.hpp"
#include "stats/counters.hpp"

namespace gpusim {

/// What can limit a kernel while no resource is at its peak rate.
enum class Shortage : std::uint8_t {
  LaunchOverhead,
  SmallGrid,
  Occupancy,
  InstructionCache,
  SmLatency,
  ConstantCache,
  L1Capacity,
  StoresInFlight,
  MemoryLatency,
  L2Capacity,
};
template <>
inline constexpr auto kLastValue<Shortage> = Shortage::L2Capacity;

using Limit = std::variant<Resource, Shortage>;

std::string_view label_of(Limit limit);

/// The name of the first of `reliefs`, and then those that are close to it. They are sorted, and
/// are those of kernels that take `time_us`.
std::vector<std::string> first_and_close(const std::vector<Relief>& reliefs, double time_us);

/// "Close to it: L2 capacity; memory latency."
std::string describe_close(const std::vector<std::string>& close);

/// The bottleneck of several launches: what would save most over all of them.
class BottleneckTally {
 public:
  void add(const KernelResult& result);
  void add(const BottleneckTally& more);

  /// Empty if there is no launch, or one that is incomplete.
  std::string name() const;
  /// Sets the totals' bottleneck, and those close to it.
  void name_in(WorkloadTotals& totals) const;

 private:
  std::vector<std::string> names() const;

  std::vector<Relief> reliefs_;
  double time_us_ = 0;
  bool is_complete_ = true;
};

}  // namespace gpusim
