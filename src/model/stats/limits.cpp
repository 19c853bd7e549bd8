#include "stats/limits.hpp"

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "stats/metrics.hpp"

namespace gpusim {

std::string_view label_of(Limit limit) {
  constexpr EnumArray<Shortage, std::string_view> kLabels{
      {"launch overhead", "too small a grid", "occupancy", "instruction cache misses",
       "latency within the SM", "constant cache misses", "L1 capacity", "stores in flight",
       "memory latency", "L2 capacity"}};
  // Atomics that are spread over the slices count as L2 bandwidth.
  if (limit == Limit(Resource::L2Atomics)) {
    return "contended atomics";
  }
  const Resource* const resource = std::get_if<Resource>(&limit);
  return resource != nullptr ? name_of(*resource).label : kLabels[std::get<Shortage>(limit)];
}

std::span<const std::string_view> bottleneck_names() {
  using enum Resource;
  using enum Shortage;
  constexpr auto kLimits = std::to_array<Limit>({LaunchOverhead,
                                                 BlockLaunch,
                                                 SmallGrid,
                                                 Occupancy,
                                                 InstructionCache,
                                                 Issue,
                                                 RegisterBanks,
                                                 IntegerUnit,
                                                 FloatUnit,
                                                 DoubleUnit,
                                                 SpecialUnit,
                                                 TensorUnit,
                                                 SmLatency,
                                                 ConstantPath,
                                                 ConstantCache,
                                                 TexturePath,
                                                 Tma,
                                                 ClusterNetwork,
                                                 DataPath,
                                                 L1Tags,
                                                 L1Capacity,
                                                 StoresInFlight,
                                                 Translation,
                                                 CrossbarRequests,
                                                 CrossbarReplies,
                                                 GpcPorts,
                                                 MemoryLatency,
                                                 L2,
                                                 L2Atomics,
                                                 L2Capacity,
                                                 L2Link,
                                                 Dram});
  static_assert(kLimits.size() == kValueCount<Resource> + kValueCount<Shortage>);
  static const std::vector<std::string_view> names = transformed(kLimits, label_of);
  return names;
}

std::vector<std::string> first_and_close(const std::vector<Relief>& reliefs, double time_us) {
  // The estimates err by about so much: a part of the largest, and a part of the time.
  constexpr double kRelativeError = 0.4;
  constexpr double kErrorInTime = 0.02;
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (const Relief& relief : reliefs) {
    const double least = (1 - kRelativeError) * reliefs.front().saved_us - kErrorInTime * time_us;
    if (relief.saved_us >= least && names.size() < kMostNamed) {
      names.push_back(relief.name);
    }
  }
  return names;
}

std::string describe_close(const std::vector<std::string>& close) {
  return "Close to it: " + join(close, "; ") + ".";
}

void BottleneckTally::add(const KernelResult& result) {
  BottleneckTally launch;
  launch.is_complete_ = result.bottleneck.has_value();
  if (result.bottleneck) {
    launch.reliefs_ = result.bottleneck->reliefs;
    launch.time_us_ = result.metrics["time_us"];
  }
  add(launch);
}

void BottleneckTally::add(const BottleneckTally& more) {
  is_complete_ = is_complete_ && more.is_complete_;
  time_us_ += more.time_us_;
  for (const Relief& relief : more.reliefs_) {
    if (const auto known = std::ranges::find(reliefs_, relief.name, &Relief::name);
        known != reliefs_.end()) {
      known->saved_us += relief.saved_us;
    } else {
      reliefs_.push_back(relief);
    }
  }
}

std::string BottleneckTally::name() const {
  const std::vector<std::string> all = names();
  return all.empty() ? "" : all.front();
}

void BottleneckTally::name_in(WorkloadTotals& totals) const {
  totals.bottleneck = name();
  totals.close_bottlenecks = names();
  std::erase(totals.close_bottlenecks, totals.bottleneck);
}

std::vector<std::string> BottleneckTally::names() const {
  std::vector<Relief> ranked = is_complete_ ? reliefs_ : std::vector<Relief>();
  std::ranges::stable_sort(ranked, std::greater(), &Relief::saved_us);
  return first_and_close(ranked, time_us_);
}

}  // namespace gpusim
