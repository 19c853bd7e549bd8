// The values that follow from the probes' rows by arithmetic alone. Each is rounded to a step
// that is coarser than the noise, so that two runs, or two GPUs with the same part, agree.

#include <algorithm>
#include <cmath>

#include "calibrate/draft.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

constexpr double kKilohertz = 1e3;
constexpr double kLanes = 32;

/// Where a series of times leaves its lowest level: the last setting on it, and the first off it.
struct Knee {
  double last_level = 0;
  double first_raised = 0;

  double middle() const { return (last_level + first_raised) / 2; }
};

Knee find_knee(const std::map<double, double>& times, double rise) {
  Knee knee;
  for (const auto& [setting, time] : times) {
    knee.first_raised = setting;
    if (time > rise * times.begin()->second) {
      break;
    }
    knee.last_level = setting;
  }
  return knee;
}

/// For a value that a probe's row gives directly.
void copy_row(Draft& draft, std::string_view key, std::string_view probe,
              std::string_view parameters = "") {
  draft.measure(key, [&] { return to_decimals(draft.row(probe, parameters), 1); });
}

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

void measure_launch(Draft& draft) {
  draft.measure("launch.retire_interval", [&] {
    return to_decimals(draft.row("launch.interval", "threads=128 shared=0") / draft["sm.count"], 2);
  });
  draft.measure("launch.warp_interval",
                [&] { return to_decimals(draft.row("block.warp_start", "warp=8") / 8, 1); });
}

void measure_units(Draft& draft) {
  const std::map<std::string, std::string> instructions = {{"units.integer", "IADD3"},
                                                           {"units.multiply", "IMAD"},
                                                           {"units.fp32", "FFMA"},
                                                           {"units.fp64", "DFMA"},
                                                           {"units.special", "MUFU"}};
  for (const auto& [unit, instruction] : instructions) {
    copy_row(draft, unit + ".latency", "arithmetic.latency", "instruction=" + instruction);
    copy_row(draft, unit + ".interval", "arithmetic.scheduler_interval",
             "instruction=" + instruction);
  }
  copy_row(draft, "units.wide_multiply.interval", "arithmetic.scheduler_interval",
           "instruction=IMAD.WIDE");
  constexpr double kPasses = 2;  // Of 1,024 multiply-adds, in one of 16 by 8 by 16.
  draft.measure("units.tensor.interval", [&] {
    return to_decimals(
        draft.row("arithmetic.scheduler_interval", "instruction=HMMA.16816") / kPasses, 1);
  });
}

void measure_scheduling(Draft& draft) {
  draft.measure("units.uniform.interval",
                [&] { return std::round(draft.row("scheduling.uniform_interval")); });
  draft.choose("sm.scheduler", [&]() -> std::string {
    // Of four warps that take turns none is done early, and in a strict order one is by a quarter.
    const auto take_turns = [&](std::string_view blocks) {
      constexpr double kHalfWay = 0.625;
      return draft.row("scheduling.first_done", blocks) > kHalfWay;
    };
    if (take_turns("blocks=4")) {
      return "round_robin";
    }
    return take_turns("blocks=1") ? "oldest_block" : "oldest_first";
  });
}

void measure_control(Draft& draft) {
  const auto loop_overhead = [&] { return draft.row("control.loop", "body=64 warps=1") - 64; };
  // A loop's addition and comparison, and the stall count that the compiler gives its branch.
  constexpr double kStallCounts = 1 + 1 + 5;
  draft.measure("sm.branch_latency", [&] { return loop_overhead() - kStallCounts; });
  copy_row(draft, "sm.barrier_latency", "control.barrier", "warps=1");
  draft.measure("sm.barrier_interval", [&] {
    const auto barrier = [&](const char* warps) { return draft.row("control.barrier", warps); };
    return (barrier("warps=32") - barrier("warps=16")) / 16;
  });
  draft.measure("sm.fence_latency", [&] {
    const double loop = draft.row("control.loop_with_fence", "scope=gpu after=nothing");
    return to_decimals(loop - loop_overhead(), -1);
  });

  const auto pace = [&] {
    return draft.rows().series("control.loop_by_size", "warps=1 sms=1", "kib");
  };
  draft.measure("instruction_cache.size",
                [&] { return nearest_power_of_two(find_knee(pace(), 1.25).middle()) * kKiB; });
  // The outer cache gives about half the pace of the inner one, and the L2 far less.
  draft.measure("instruction_cache.outer_size",
                [&] { return nearest_power_of_two(find_knee(pace(), 3).middle()) * kKiB; });
  draft.measure("instruction_cache.miss_interval", [&] {
    constexpr double kInstructionsInLine = 8;
    return std::floor(kInstructionsInLine * draft.row("control.loop_by_size", "kib=64 warps=1"));
  });
}

void measure_constants(Draft& draft) {
  copy_row(draft, "constant.latency", "latency.constant", "stride=64 bytes=1024");
  draft.measure("constant.interval",
                [&] { return draft.row("constants.interval", "addresses=8") / 8; });
  draft.measure("constant.replay_latency", [&] {
    const double divergent = draft.row("latency.constant_divergent", "addresses=32");
    return (divergent - draft["constant.latency"]) / (kLanes - 1);
  });
  draft.measure("constant.cache.size", [&] {
    return find_knee(draft.rows().series("latency.constant", "stride=64", "bytes"), 1.1).last_level;
  });
  draft.measure("constant.cache.outer_latency", [&] {
    return draft.row("latency.constant", "stride=64 bytes=16384") - draft["constant.latency"];
  });
  draft.measure("constant.cache.miss_latency",
                [&] { return to_decimals(draft.row("constants.first_read", "stride=256"), -1); });
  // The cost of a first read doubles with the stride until each one needs a fill of its own.
  draft.measure("constant.cache.fill_size", [&] {
    const auto costs = draft.rows().series("constants.first_read", "", "stride");
    const double threshold = 0.75 * costs.rbegin()->second;
    const auto is_level = [&](const auto& cost) { return cost.second >= threshold; };
    return std::find_if(costs.begin(), std::prev(costs.end()), is_level)->first;
  });
  copy_row(draft, "texture.latency", "latency.texture", "lanes=1");
  copy_row(draft, "texture.interval", "l1.texture_interval", "width=4 stride=4");
}

void measure_load_store(Draft& draft) {
  copy_row(draft, "shared.latency", "latency.shared", "ways=1");
  copy_row(draft, "l1.latency", "latency.l1", "stride=8 lanes=1");
  copy_row(draft, "load_store.store_interval", "l1.store_interval", "distinct_lines=1");
  draft.measure("load_store.conflict_latency", [&] {
    const double extra = draft.row("latency.shared", "ways=32") - draft["shared.latency"];
    return extra / (kLanes - 1) - 1;
  });
  draft.measure("l1.request_queue", [&] {
    return find_knee(draft.rows().series("l1.store_interval", "", "distinct_lines"), 1.1)
        .last_level;
  });
  draft.measure("l1.write_allocate", [&] {
    const auto after = [&](const char* history) { return draft.row("l1.load_after", history); };
    const double threshold = (after("history=loaded") + after("history=untouched")) / 2;
    return after("history=sector_stored") < threshold ? 1 : 0;
  });
}

/// With the most shared memory, the L1 is what is left of storage that comes in steps of 32 KiB.
void measure_l1_size(Draft& draft) {
  constexpr double kStep = 32 * kKiB;
  const auto in_use = [&] {
    const auto most_shared = std::lround(draft.row("device.shared_per_block"));
    const auto chases = draft.rows().series("latency.l1_by_footprint",
                                            "shared=" + std::to_string(most_shared), "kib");
    return draft["shared.size"] + find_knee(chases, 1.1).middle() * kKiB;
  };
  draft.measure("l1.size", [&] { return std::ceil(in_use() / kStep) * kStep; });
  draft.measure("l1.reserved", [&] { return draft["l1.size"] - in_use(); });
}

/// A slice takes a sector of writes in a cycle, and no test reaches quite all of that.
double fewest_slices(const Draft& draft) {
  try {
    return per_l2_cycle(draft, "l2.write", "group=gpu width=16 sectors=4") / kSector;
  } catch (const MissingRow&) {
    return draft["dram.channels"];
  }
}

void measure_l2_layout(Draft& draft) {
  // Atomics on one line are done by one slice, a sector in each of its cycles.
  draft.measure("l2.clock", [&] {
    constexpr double kLanesInSector = 8;
    const double sectors = draft.row("atomics.by_lines", "lines=1") / kLanesInSector;
    return std::round(sectors * draft["sm.clock"] / (10 * kMegahertz)) * 10 * kMegahertz;
  });
  copy_row(draft, "l2.partitions", "l2.partitions");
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
  measure_launch(draft);
  measure_units(draft);
  measure_scheduling(draft);
  measure_control(draft);
  measure_constants(draft);
  measure_load_store(draft);
  measure_l1_size(draft);
  measure_l2_layout(draft);
  measure_l2_rates(draft);
  measure_crossbar(draft);
}

}  // namespace gpusim
