// Makes a config from measurements of a GPU, as `gpusim calibrate` does.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/config.hpp"
#include "gpusim/log.hpp"

namespace gpusim {

struct Calibration {
  std::string gpu;  ///< As the driver names it.
  Config config;
  std::vector<std::string> warnings;
  bool has_link = false;  ///< Whether the host link's values were measured on that machine.
};

/// From a CSV of the probes' rows. What they do not measure comes from the h100 preset. Throws
/// InputError if the rows do not say which GPU they are from, or give values that do not fit
/// together.
Calibration calibrate(const std::filesystem::path& path);

/// Runs the probes on the first visible GPU, and writes their rows to `kept_rows` if it is given.
/// The probe program is the one that $GPUSIM_PROBES names, or else it is compiled with nvcc.
/// Throws std::runtime_error if there is no GPU or no CUDA toolkit.
Calibration calibrate_gpu(const std::optional<std::filesystem::path>& kept_rows = {},
                          const Log& log = {});

/// The same GPU with the host link of the h100 preset, instead of the one that was measured.
Calibration without_link(Calibration calibration);

/// A config file with every value.
std::string calibration_as_toml(const Calibration& calibration);
/// One that extends h100, with only the values that differ by more than runs of the probes do.
std::string differences_as_toml(const Calibration& calibration);
/// One that extends a preset with the measured host link, whose rates it bounds by the preset's
/// pinned ones. Throws InputError if there is no such preset, or the link was not measured.
std::string link_as_toml(const Calibration& calibration, const std::string& preset);

}  // namespace gpusim
