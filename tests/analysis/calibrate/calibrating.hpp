// Makes a config from rows, and reads its values with their labels.
#pragma once

#include <algorithm>

#include "gpusim/calibrate.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim {

inline Calibration calibrate_from(const std::string& rows) {
  const ScratchFolder folder;
  return calibrate(folder.write("rows.csv", rows));
}

inline Setting setting_of(const Config& config, const std::string& key) {
  const std::vector<Setting> settings = config.settings();
  const auto found = std::find_if(settings.begin(), settings.end(),
                                  [&](const Setting& setting) { return setting.key == key; });
  REQUIRE(found != settings.end());
  return *found;
}

/// Such as "82 published".
inline std::string labelled(const Calibration& calibration, const std::string& key) {
  const Setting setting = setting_of(calibration.config, key);
  return setting.value + " " + std::string(name_of(setting.source));
}

}  // namespace gpusim
