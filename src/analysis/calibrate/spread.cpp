#include "calibrate/spread.hpp"

#include <array>
#include <cmath>

#include "calibrate/draft.hpp"
#include "config/value.hpp"

namespace gpusim {
namespace {

// docs/presets.md has the same figures, and says which runs they are from.
constexpr auto kSpreads = std::to_array<Spread>({
    {"launch.overhead", "110"},
    {"launch.stream.gap", "170ns"},
    {"launch.latency", "1"},
    {"launch.retire_interval", "0.01"},
    {"sm.tensor_clock.drop", "0.01"},
    {"instruction_cache.outer_latency", "7"},
    {"constant.cache.outer_latency", "5"},
    {"constant.cache.miss_latency", "30"},
    {"load_store.loads", "24"},
    {"tlb.l2.latency", "1"},
    {"tlb.l2.lookups", "0.1"},
    {"tlb.walk_latency", "10"},
    {"crossbar.latency", "1"},
    {"crossbar.sm_spread", "1"},
    {"crossbar.slice_spread", "8"},
    {"crossbar.cluster_bandwidth", "0.1B/cycle"},
    {"l2.clock", "10MHz"},
    {"l2.replay_dirty", "50KiB"},
    {"l2.integer_atomic_latency", "0.1"},
    {"l2.partial_atomic_interval", "0.01"},
    {"l2.write_back_interval", "0.02"},
    {"l2.link_latency", "2"},
    {"l2.link_bandwidth", "0.1B/cycle"},
    {"dram.latency", "6"},
    {"copy.on_device.latency", "190ns"},
    {"copy.on_device.dram_share", "0.01"},
    {"copy.memset.latency", "70ns"},
    {"copy.memset.dram_share", "0.01"},
    {"tma.latency", "3"},
    {"tma.map_latency", "6"},
    {"tma.store_latency", "3"},
    {"wgmma.resize_latency", "1"},
    {"cluster.latency", "2"},
    {"cluster.load_latency", "11"},
    {"cluster.switch_bandwidth", "10B/cycle"},
    {"cluster.start_latency", "70"},
});

double range_of(const Spread& spread) {
  Key key = all_keys()[find_key(spread.key)];
  key.allowed.least = 0;  // A range can be less than any value.
  return parse_value(key, spread.range);
}

}  // namespace

std::span<const Spread> spreads() {
  return kSpreads;
}

Config without_noise(Config config, const Config& base) {
  constexpr double kRoundOff = 1e-9;
  for (const Spread& spread : kSpreads) {
    const std::size_t place = find_key(spread.key);
    const double difference = number_of(config, spread.key) - number_of(base, spread.key);
    if (is_from_probes(config.settings()[place].source) &&
        std::abs(difference) <= 2 * range_of(spread) * (1 + kRoundOff)) {
      const Setting setting = base.settings()[place];
      config.set(setting.key, setting.value, setting.source);
    }
  }
  return config;
}

}  // namespace gpusim
