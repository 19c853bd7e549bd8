// Moves the host link's values, which describe a machine rather than its GPU, between configs.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "calibrate/draft.hpp"
#include "config/key.hpp"
#include "config/presets.hpp"
#include "gpusim/calibrate.hpp"
#include "gpusim/error.hpp"
#include "render/reference.hpp"

namespace gpusim {
namespace {

struct LinkKey {
  std::string_view name;
  /// The preset's key that bounds it, since that is all that the GPU's PCIe generation carries.
  std::string_view limit;
};

constexpr std::array<LinkKey, 12> kLinkKeys = {{
    {"copy.hand_over_latency", ""},
    {"copy.to_device.latency", ""},
    {"copy.to_device.queued_latency", ""},
    {"copy.to_device.pageable_latency", ""},
    {"copy.to_device.bandwidth", "copy.to_device.bandwidth"},
    {"copy.to_device.pageable_bandwidth", "copy.to_device.bandwidth"},
    {"copy.to_host.latency", ""},
    {"copy.to_host.queued_latency", ""},
    {"copy.to_host.pageable_latency", ""},
    {"copy.to_host.bandwidth", "copy.to_host.bandwidth"},
    {"copy.to_host.pageable_bandwidth", "copy.to_host.bandwidth"},
    {"copy.duplex_bandwidth", "copy.duplex_bandwidth"},
}};

Setting setting_in(const Config& config, std::string_view key) {
  return config.settings()[find_key(key)];
}

/// `gpu` in the machine that `host` describes.
Config with_link_of(const Config& host, const Config& gpu) {
  Config config = gpu;
  for (const auto& [key, limit] : kLinkKeys) {
    const bool limited = !limit.empty() && number_of(gpu, limit) < number_of(host, key);
    const Setting setting = limited ? setting_in(gpu, limit) : setting_in(host, key);
    config.set(key, setting.value, setting.source);
  }
  return config;
}

}  // namespace

Calibration without_link(Calibration calibration) {
  const Config base = Config::load(std::string(kBasePreset));
  for (const LinkKey& key : kLinkKeys) {
    calibration.config.set(key.name, setting_in(base, key.name).value, Setting::Source::Estimated);
  }
  calibration.has_link = false;
  return calibration;
}

std::string link_as_toml(const Calibration& calibration, const std::string& preset) {
  const std::vector<std::string> presets = Config::preset_names();
  if (std::ranges::find(presets, preset) == presets.end()) {
    throw InputError(
        fmt::format("{} is not a preset; the presets are {}", quote(preset), join(presets, ", ")));
  }
  if (!calibration.has_link) {
    throw InputError("the host's link was not measured: the probes gave no row copies.time");
  }
  const Config gpu = Config::load(preset);
  return fmt::format(
      "# {0}, with the link that `gpusim calibrate` measured between a host and its {1}.\n"
      "extends = \"{0}\"\n{2}",
      preset, calibration.gpu, settings_as_toml(with_link_of(calibration.config, gpu), &gpu));
}

}  // namespace gpusim
