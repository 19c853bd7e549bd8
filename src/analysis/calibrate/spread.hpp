// How far the calibrated values move between runs of the probes.
#pragma once

#include <span>
#include <string_view>

#include "gpusim/config.hpp"

namespace gpusim {

/// The range of a key's values over runs on cards of one model, written as a value of that key is.
struct Spread {
  std::string_view key;
  std::string_view range;
};

/// Of the keys that moved, but for those of the host's link.
std::span<const Spread> spreads();

/// `config` with `base`'s value wherever one from the probes is within twice its spread of it,
/// since either of the two can be off by as much.
Config without_noise(Config config, const Config& base);

}  // namespace gpusim
