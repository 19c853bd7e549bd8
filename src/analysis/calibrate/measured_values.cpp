// The driver's figures, and the values of the crossbar and the L2 that follow from the probes' rows
// by arithmetic alone.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibrate/draft.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

constexpr double kKilohertz = 1e3;

/// A rate that was measured in SM cycles, in L2 cycles.
double per_l2_cycle(const Draft& draft, std::string_view probe, std::string_view parameters) {
  return draft.row(probe, parameters) * draft["sm.clock"] / draft["l2.clock"];
}

void read_driver_values(Draft& draft) {
  const auto report = [&](std::string_view key, std::string_view probe, double scale = 1) {
    draft.derive(key, Setting::Source::Published, [&] { return draft.row(probe) * scale; });
  };
  report("sm.count", "device.sms");
  report("sm.clock", "device.sm_clock", kKilohertz);
  report("sm.max_warps", "device.threads_per_sm", 1 / kLanes);
  report("sm.max_blocks", "device.blocks_per_sm");
  report("registers.count", "device.registers_per_sm");
  report("shared.size", "device.shared_per_sm");
  report("shared.reserved", "device.shared_reserved_per_block");
  report("l2.size", "device.l2_size");
  report("dram.clock", "device.memory_clock", kKilohertz);

  // The driver gives the nominal clock, which a card may boost beyond or be held below.
  draft.measure("sm.clock", [&] {
    const double running = std::round(draft.row("device.measured_sm_clock")) * kMegahertz;
    return std::abs(running / draft["sm.clock"] - 1) < 0.01 ? draft["sm.clock"] : running;
  });

  // Only HBM has so wide a bus. Its channels have 64 bits and GDDR's 16, used on both clock edges.
  constexpr double kLeastStackedBits = 1024;
  const auto channel_bits = [&] {
    return draft.row("device.memory_bus") >= kLeastStackedBits ? 64.0 : 16.0;
  };
  draft.derive("dram.channels", Setting::Source::Published,
               [&] { return draft.row("device.memory_bus") / channel_bits(); });
  draft.derive("dram.bus_bandwidth", Setting::Source::Published,
               [&] { return 2 * channel_bits() / 8; });
}

/// No test reaches quite all that the slices can write.
double fewest_slices(const Draft& draft) {
  try {
    return per_l2_cycle(draft, "l2.write", "group=gpu width=16 sectors=4") /
           draft["l2.write_bandwidth"];
  } catch (const MissingRow&) {
    return draft["dram.channels"];
  }
}

void measure_l2_layout(Draft& draft) {
  // Atomics on one line are done by one slice. Only the product of its clock and what it writes in
  // a cycle can be seen, so l2.write_bandwidth stays an estimate.
  draft.measure("l2.clock", [&] {
    constexpr double kWord = 4;
    const double ratio =
        kWord * draft.row("atomics.by_lines", "lines=1") / draft["l2.write_bandwidth"];
    return std::round(ratio * draft["sm.clock"] / (10 * kMegahertz)) * 10 * kMegahertz;
  });
  draft.copy_row("l2.partitions", "l2.partitions");
  if (draft["l2.partitions"] > 1) {
    draft.measure("l2.partition_interleave",
                  [&] { return nearest_power_of_two(draft.row("l2.half_interleave")); });
  }
  draft.measure("l2.fetch_size", [&] {
    const auto latency = [&](const std::string& state) {
      return draft.row("l2.latency_mean", "home=near state=" + state);
    };
    const double threshold = (latency("read_here") + latency("cold")) / 2;
    if (latency("other_half_line_read_here") < threshold) {
      return kLine;
    }
    return latency("next_sector_read_here") < threshold ? 2 * kSector : kSector;
  });
  draft.measure("l2.persisting_share", [&] {
    const double share = draft.row("l2.kept", "after=evict_last") / draft["l2.size"];
    return std::max(0.0, std::round(share * draft["l2.ways"])) / draft["l2.ways"];
  });
  if (draft.rows().has(kReplayWrites)) {
    constexpr double kStep = 50 * kKiB;
    draft.measure("l2.replay_dirty",
                  [&] { return std::round(draft.row(kReplayWrites) / kStep) * kStep; });
  }
  // The driver does not say how many slices there are, but they share the sets evenly.
  draft.derive("l2.slices", Setting::Source::Estimated, [&] {
    const double sets = draft["l2.size"] / kLine / draft["l2.ways"];
    const double step = draft["l2.partitions"];
    const double most = all_keys()[find_key("l2.slices")].allowed.most;
    double slices = std::max(1.0, std::ceil(fewest_slices(draft) / step)) * step;
    while (slices <= most && std::fmod(sets, slices) != 0) {
      slices += step;
    }
    return slices;
  });
}

/// Atomics on a few consecutive lines go as fast as the number of slices that those lie in.
void measure_slice_interleave(Draft& draft) {
  const auto slices_reached = [&](double lines) {
    const auto rate = [&](double count) {
      return draft.row("atomics.by_lines", fmt::format("stride=128 lines={}", count));
    };
    return std::round(rate(lines) / rate(1));
  };
  constexpr double kLines = 32;
  draft.measure("l2.interleave",
                [&] { return nearest_power_of_two(kLines * kLine / slices_reached(kLines)); });
  draft.measure("l2.pair_interleave", [&] {
    double lines = 1;
    while (lines < kLines && slices_reached(2 * lines) == 1) {
      lines *= 2;
    }
    return lines * kLine;
  });
}

void measure_l2_rates(Draft& draft) {
  draft.measure("l2.read_bandwidth", [&] {
    return nearest_power_of_two(per_l2_cycle(draft, "l2.read_hot", "group=sm lines=1"));
  });
  const auto same_word = [&](const std::string& operation) {
    return to_decimals(1 / per_l2_cycle(draft, "atomics.global",
                                        "target=one_word group=sm operation=" + operation),
                       1);
  };
  draft.measure("l2.integer_atomic_latency", [&] { return same_word("red_int"); });
  draft.measure("l2.float_atomic_latency", [&] { return same_word("red_float"); });
  draft.measure("l2.partial_atomic_interval", [&] {
    return to_decimals(1 / per_l2_cycle(draft, "atomics.global",
                                        "target=word_of_each_sector group=gpu operation=red_int"),
                       2);
  });
  if (draft["l2.partitions"] > 1) {
    draft.measure("l2.link_bandwidth", [&] {
      const double senders = draft["l2.slices"] / draft["l2.partitions"];
      return to_decimals(per_l2_cycle(draft, "l2.write_by_home", "home=far") / senders, 1);
    });
  }
}

void measure_crossbar(Draft& draft) {
  const auto spread = [&](std::string_view probe, const std::string& low, const std::string& high) {
    const double cycles = draft.row(probe, high) - draft.row(probe, low);
    return cycles * draft["l2.clock"] / draft["sm.clock"];
  };
  draft.measure("crossbar.sm_spread", [&] {
    return spread("l2.hit_latency_over_sms", "percentile=0", "percentile=100");
  });
  draft.measure("crossbar.slice_spread", [&] {
    const std::string hits = "state=read_here home=near ";
    return spread("l2.latency", hits + "percentile=5", hits + "percentile=95") / 0.9;
  });
  constexpr std::string_view kWholeLines = "group=sm width=16 sectors=4";
  draft.measure("crossbar.request_bandwidth",
                [&] { return nearest_power_of_two(draft.row("l2.write", kWholeLines)); });
  draft.measure("crossbar.reply_bandwidth",
                [&] { return nearest_power_of_two(draft.row("l2.read", kWholeLines)); });
  // One SM takes all that a line's slice can read, and each partition has a copy of the line.
  draft.measure("crossbar.multicast", [&] {
    const auto hot = [&](const std::string& group) {
      return draft.row("l2.read_hot", "lines=1 group=" + group);
    };
    return hot("gpu") / hot("sm") / draft["l2.partitions"];
  });
  // A TPC that no cluster of blocks can span with another is listed as a GPC of its own.
  draft.measure("crossbar.clusters", [&] {
    const auto is_gpc = [](const ProbeRows::Row& row) { return row.value > 2; };
    return static_cast<double>(std::ranges::count_if(draft.rows().all("device.gpc_sms"), is_gpc));
  });
  draft.measure("crossbar.cluster_bandwidth", [&] {
    return to_decimals(
        per_l2_cycle(draft, "l2.read", "group=gpc width=16 sectors=2") / draft["l2.slices"], 1);
  });
}

}  // namespace

void derive_measured_values(Draft& draft) {
  read_driver_values(draft);
  measure_l2_layout(draft);
  measure_slice_interleave(draft);
  measure_l2_rates(draft);
  measure_crossbar(draft);
}

}  // namespace gpusim
