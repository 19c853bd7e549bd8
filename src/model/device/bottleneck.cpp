#include "device/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stats/metrics.hpp"

namespace gpusim {
namespace {

/// A resource that is busy for this share of the time is saturated: its queues limit the kernel.
constexpr double kSaturated = 60;

double percent(double part, std::uint64_t whole) {
  return whole == 0 ? 0 : std::min(100.0, 100 * part / static_cast<double>(whole));
}

/// Goes by the busiest copy of each resource: one saturated SM or slice holds up the whole kernel.
Resource busiest_resource(const KernelTotals& totals) {
  return std::ranges::max(enum_values<Resource>(), {},
                          [&totals](Resource resource) { return totals.usage[resource].busiest; });
}

Bottleneck saturated(Resource resource, const KernelTotals& totals) {
  const Usage& usage = totals.usage[resource];
  const double mean = percent(usage.mean(), totals.active_cycles);
  const double busiest = percent(usage.busiest, totals.active_cycles);
  const std::string name(name_of(resource).label);
  if (mean >= 0.75 * busiest) {
    return {name, fmt::format("At {:.0f}% of peak while the kernel runs.", mean)};
  }
  return {name, fmt::format("The load is uneven: the busiest of {} is at {:.0f}% of peak, and the "
                            "average at {:.0f}%.",
                            usage.copies, busiest, mean)};
}

Bottleneck latency(const KernelTotals& totals) {
  const Stall longest = std::ranges::max(enum_values<Stall>(), {}, [&totals](Stall stall) {
    return stall == Stall::Issuing || stall == Stall::NotSelected ? 0 : totals.stalls[stall];
  });
  const double share = percent(static_cast<double>(totals.stalls[longest]),
                               totals.all[InstructionCount::WarpCycles]);
  return {"latency", fmt::format("No resource is near its peak, and warps spend {:.0f}% of their "
                                 "time on one wait: {}.",
                                 share, name_of(longest).label)};
}

Bottleneck bottleneck_while_running(const KernelTotals& totals) {
  const Resource resource = busiest_resource(totals);
  const bool near_peak =
      percent(totals.usage[resource].busiest, totals.active_cycles) >= kSaturated;
  return near_peak ? saturated(resource, totals) : latency(totals);
}

}  // namespace

Bottleneck find_bottleneck(const KernelTotals& totals) {
  const std::uint64_t overhead = totals.cycles - totals.active_cycles;
  Bottleneck running = bottleneck_while_running(totals);
  if (overhead <= totals.active_cycles) {
    return running;
  }
  return {"launch overhead",
          fmt::format("Starting and ending the kernel takes {:.0f}% of its time; the rest is bound "
                      "by {}.",
                      percent(static_cast<double>(overhead), totals.cycles), running.name)};
}

}  // namespace gpusim
