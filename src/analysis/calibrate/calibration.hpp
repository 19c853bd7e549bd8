#pragma once

#include <string>
#include <vector>

#include "calibrate/probe_rows.hpp"
#include "gpusim/config.hpp"

namespace gpusim {

struct Calibration {
  std::string gpu;  ///< As the driver names it.
  Config config;
  std::vector<std::string> warnings;
};

/// Makes a config from the probes' rows. What they do not measure comes from the base preset.
/// Throws InputError if the rows do not say which GPU they are from, or give values that do not fit
/// together.
Calibration calibrate(const ProbeRows& rows);

/// A config file with every value.
std::string calibration_as_toml(const Calibration& calibration);
/// One that extends the base preset, with only the values that differ.
std::string differences_as_toml(const Calibration& calibration);

}  // namespace gpusim
