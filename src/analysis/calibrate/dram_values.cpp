// DRAM's organisation and rates.

#include <fmt/core.h>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

/// Random sectors each open a row. Two channels, with a slice and an SM each, stand for all.
void fit_activate_rate(Draft& draft) {
  constexpr unsigned kChannels = 2;
  constexpr unsigned kLoadsInStep = kChannels * 32 * 32;
  Config config = draft.config();
  for (const std::string_view key : {"sm.count", "l2.slices", "dram.channels"}) {
    set_number(config, key, kChannels);
  }
  set_number(config, "l2.size", draft["l2.size"] / draft["l2.slices"] * kChannels);
  config.set("l2.partitions", "1");
  // These are fitted later, and must not sway this fit: it would then change each time.
  config.set("crossbar.latency", "100");
  config.set("dram.latency", "100");
  config.set("load_store.loads", "256");
  // Each stage permutes the 64-byte pieces of 1 GiB, so that none is read twice.
  const std::string spread = fmt::format("((gid + {}*i)*0x3779b1 % 16MiB)", kLoadsInStep);
  const std::string piece = fmt::format("(({0} ^ {0} >> 12)*0x6659fd % 16MiB)", spread);
  const std::string reads = fmt::format(
      "kernel random grid {} block 1024\n"
      "load 4GiB + 64*{} cache bypass repeat {{0}}",
      kChannels, piece);
  fit_key(draft, "dram.timing.four_activates", {kNanosecond, 100 * kNanosecond, kNanosecond / 10},
          config, each_step(reads, 8), [&] {
            const double each_channel =
                draft.row("dram.random_read", "run=32") / draft["dram.channels"];
            return kLoadsInStep / (each_channel * kChannels);
          });
}

}  // namespace

void derive_dram_values(Draft& draft) {
  fit_activate_rate(draft);
}

}  // namespace gpusim
