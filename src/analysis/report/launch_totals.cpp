#include "report/launch_totals.hpp"

#include <functional>
#include <limits>

#include "base/lists.hpp"
#include "render/wording.hpp"

namespace gpusim {

void LaunchTotals::add(const LaunchTotals& more) {
  launches += more.launches;
  sum_us += more.sum_us;
  inherited_bytes += more.inherited_bytes;
  append_range(spans, more.spans);
  dram_bytes += more.dram_bytes;
  incomplete = incomplete || more.incomplete;
  if (more.longest_microseconds > longest_microseconds) {
    longest_microseconds = more.longest_microseconds;
    longest_number = more.longest_number;
  }
  bottlenecks.add(more.bottlenecks);
}

Figure LaunchTotals::microseconds() const {
  return scaled_to(sum_us, sum_us.value - time_counted_again(spans));
}

std::string LaunchTotals::bottleneck() const {
  const std::string name = bottlenecks.name();
  return incomplete || name.empty() ? "INCOMPLETE" : name;
}

LaunchTotals totals_of(const KernelResult& result) {
  const Metrics& metrics = result.metrics;
  const Figure time = is_incomplete(result) ? Figure{} : figure_of(metrics, "time_us");
  LaunchTotals launch{
      .launches = 1,
      .longest_number = result.kernel.number,
      .longest_microseconds = time.value,
      .sum_us = time,
      .dram_bytes = figure_of(metrics, "dram.read.bytes") + figure_of(metrics, "dram.write.bytes"),
      .inherited_bytes = figure_of(metrics, "l2.inherited.read_bytes"),
      .incomplete = is_incomplete(result),
  };
  launch.bottlenecks.add(result);
  return launch;
}

const LaunchTotals& TotalsByName::add(const KernelResult& result) {
  LaunchTotals& totals = by_name_[result.kernel.name];
  totals.add(totals_of(result));
  return totals;
}

void TotalsByName::add_spans(const LaunchSchedule& schedule, const LaunchNames& names) {
  for (std::size_t launch = 0; launch < names.size(); ++launch) {
    by_name_[names.recorded(launch)].spans.push_back(span_of(schedule.step(launch)));
  }
}

std::vector<const TotalsByName::Entry*> TotalsByName::ranked() const {
  constexpr double kUnknown = std::numeric_limits<double>::infinity();
  std::multimap<double, const Entry*, std::greater<>> by_time;
  for (const Entry& entry : by_name_) {
    by_time.emplace(entry.second.incomplete ? kUnknown : entry.second.microseconds().value, &entry);
  }
  return transformed(by_time, [](const auto& each) { return each.second; });
}

LaunchTotals TotalsByName::all() const {
  LaunchTotals all;
  for (const Entry* entry : ranked()) {
    all.add(entry->second);
  }
  return all;
}

}  // namespace gpusim
