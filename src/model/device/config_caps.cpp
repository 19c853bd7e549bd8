#include "device/config_caps.hpp"

#include "stats/limits.hpp"
#include "stats/metrics.hpp"

namespace gpusim {

void note_cap_of_bottleneck(const Config& config, KernelResult& result) {
  for (const Resource resource : enum_values<Resource>()) {
    if (!result.bottleneck || result.bottleneck->name != label_of(resource)) {
      continue;
    }
    if (const std::optional<ConfigRemark> cap = config.cap_of_bottleneck(name_of(resource).key)) {
      result.notes.push_back({.text = cap->text});
    }
  }
}

}  // namespace gpusim
