#include "device/sampling/shrinkage.hpp"

#include <algorithm>

namespace gpusim {
namespace {

Halves mean_of(std::span<const Halves> items) {
  Halves mean{};
  for (const Halves& item : items) {
    mean[0] += item[0] / static_cast<double>(items.size());
    mean[1] += item[1] / static_cast<double>(items.size());
  }
  return mean;
}

/// The share of the variance of the sums that is not chance: the split-half reliability.
double reliability_of(std::span<const Halves> differences) {
  double covariance = 0;
  double variance = 0;
  for (const auto& [first, second] : differences) {
    covariance += first * second;
    variance += (first + second) * (first + second);
  }
  return variance > 0 ? std::clamp(4 * covariance / variance, 0.0, 1.0) : 0;
}

}  // namespace

std::vector<double> shrink_within_groups(std::span<const Halves> items,
                                         std::span<const std::size_t> groups) {
  const Halves of_all = mean_of(items);
  std::vector<Halves> between;
  std::vector<Halves> within;
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    while (end < items.size() && groups[end] == groups[first]) {
      ++end;
    }
    const std::span group = items.subspan(first, end - first);
    const Halves of_group = mean_of(group);
    for (const Halves& item : group) {
      between.push_back({of_group[0] - of_all[0], of_group[1] - of_all[1]});
      within.push_back({item[0] - of_group[0], item[1] - of_group[1]});
    }
  }
  const double lasting_between = reliability_of(between);
  const double lasting_within = reliability_of(within);
  std::vector<double> predicted;
  for (std::size_t item = 0; item < items.size(); ++item) {
    predicted.push_back(std::max(0.0, of_all[0] + of_all[1] +
                                          lasting_between * (between[item][0] + between[item][1]) +
                                          lasting_within * (within[item][0] + within[item][1])));
  }
  return predicted;
}

}  // namespace gpusim
