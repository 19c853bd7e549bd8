#include "stats/metrics.hpp"

namespace gpusim {

std::span<const std::string_view> bottleneck_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all{"launch overhead", "latency"};
    for (const Resource resource : enum_values<Resource>()) {
      all.push_back(name_of(resource).label);
    }
    return all;
  }();
  return names;
}

}  // namespace gpusim
