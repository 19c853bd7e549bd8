#pragma once

#include <algorithm>
#include <map>

#include "gpusim/results.hpp"

namespace gpusim {

/// Metrics with the given values, and zero for the rest of the table.
inline Metrics metrics_with(std::span<const MetricDefinition> table,
                            const std::map<std::string_view, double>& given) {
  std::vector<double> values(table.size());
  for (const auto& entry : given) {
    const auto found = std::find_if(table.begin(), table.end(), [&](const MetricDefinition& each) {
      return each.key == entry.first;
    });
    values.at(found - table.begin()) = entry.second;
  }
  return {table, values};
}

/// The same metrics, of which those given are estimates.
inline Metrics estimated(const Metrics& metrics,
                         const std::map<std::string_view, Interval>& given) {
  Metrics::Intervals intervals;
  for (const MetricDefinition& metric : metrics.definitions()) {
    const auto found = given.find(metric.key);
    intervals.push_back(found == given.end() ? std::nullopt : std::optional(found->second));
  }
  return {metrics.definitions(), metrics.values(), intervals};
}

}  // namespace gpusim
