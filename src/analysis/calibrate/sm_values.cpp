// The values of an SM, and of the launch of its blocks, that follow from the probes' rows by
// arithmetic alone.

#include <algorithm>
#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// Where a series of times leaves its lowest level: the last setting on it, and the first off it.
struct Knee {
  double last_level = 0;
  double first_raised = 0;

  double middle() const { return (last_level + first_raised) / 2; }
};

/// Throws InputError if it never does, since the rows then give only a bound.
Knee find_knee(const std::map<double, double>& times, double rise) {
  double last_level = 0;
  for (const auto& [setting, time] : times) {
    if (time > rise * times.begin()->second) {
      return {last_level, setting};
    }
    last_level = setting;
  }
  throw InputError("its probe did not reach the limit");
}

void measure_launch(Draft& draft) {
  draft.measure("launch.retire_interval", [&] {
    return to_decimals(draft.row("launch.interval", "threads=128 shared=0") / draft["sm.count"], 2);
  });
  draft.measure("launch.warp_release", [&] {
    return draft.row("block.successors", "where=same_sm threads=256 registers=few") > 1 ? 1 : 0;
  });
  draft.measure("launch.warp_interval",
                [&] { return to_decimals(draft.row("block.warp_start", "warp=8") / 8, 1); });
}

void measure_units(Draft& draft) {
  const std::map<std::string, std::string> instructions = {
      {"units.integer", "IADD3"}, {"units.multiply", "IMAD"}, {"units.wide_multiply", "IMAD.WIDE"},
      {"units.fp32", "FFMA"},     {"units.fp64", "DFMA"},     {"units.special", "MUFU"}};
  for (const auto& [unit, instruction] : instructions) {
    draft.copy_row(unit + ".latency", "arithmetic.latency", "instruction=" + instruction);
    draft.copy_row(unit + ".interval", "arithmetic.scheduler_interval",
                   "instruction=" + instruction);
  }
  constexpr double kPasses = 2;  // Of 1,024 multiply-adds, in one of 16 by 8 by 16.
  draft.measure("units.tensor.interval", [&] {
    return to_decimals(
        draft.row("arithmetic.scheduler_interval", "instruction=HMMA.16816") / kPasses, 1);
  });
  // No operand of these is reused, so the banks' ports set the pace unless the pipe is slower.
  draft.measure("registers.read_ports", [&] {
    constexpr double kOperands = 3;
    const double interval = draft.row("arithmetic.ffma_interval", "source_banks=2");
    if (interval < 1.1 * draft["units.fp32.interval"]) {
      throw InputError("the FP32 pipe hides them");
    }
    return kOperands / interval / draft["registers.banks"];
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
  draft.measure("sm.branch_latency", [&] {
    // A loop's addition and comparison, and the stall count that the compiler gives its branch.
    constexpr double kStallCounts = 1 + 1 + 5;
    const double body = 63 * draft["units.fp32.interval"] + 1;
    return draft.row("control.loop", "body=64 warps=1") - body - kStallCounts;
  });
  // With no lane diverging, a round has two taken branches and one BSYNC.
  draft.measure("sm.reconverge_latency", [&] {
    constexpr double kStallCountsOfRound = 60;
    return draft.row("control.diamond", "split=0") - kStallCountsOfRound -
           2 * draft["sm.branch_latency"];
  });
  draft.copy_row("sm.barrier_latency", "control.barrier", "warps=1");
  draft.measure("sm.barrier_interval", [&] {
    const auto barrier = [&](const char* warps) { return draft.row("control.barrier", warps); };
    return (barrier("warps=32") - barrier("warps=16")) / 16;
  });
  // It differs by a tenth between an H100's SMs, and on an H200 it is longer after an access.
  draft.measure("sm.fence_latency", [&] {
    return to_decimals(draft.row("fences.latency_over_sms", "scope=gpu after=pause percentile=50") -
                           timer_cycles(draft),
                       -1);
  });
}

void measure_instruction_caches(Draft& draft) {
  const auto pace = [&] {
    return draft.rows().series("control.loop_by_size", "warps=1 sms=1", "kib");
  };
  draft.measure("instruction_cache.size",
                [&] { return nearest_power_of_two(find_knee(pace(), 1.25).middle()) * kKiB; });
  // The outer cache gives about half the pace of the inner one, and the L2 far less.
  draft.measure("instruction_cache.outer_size",
                [&] { return nearest_power_of_two(find_knee(pace(), 3).middle()) * kKiB; });
}

void measure_constant_loads(Draft& draft) {
  draft.copy_row("constant.latency", "latency.constant", "stride=64 bytes=1024");
  draft.measure("constant.interval",
                [&] { return draft.row("constants.interval", "addresses=8") / 8; });
  draft.measure("constant.replay_latency", [&] {
    const double divergent = draft.row("latency.constant_divergent", "addresses=32");
    return (divergent - draft["constant.latency"]) / (kLanes - 1);
  });
}

void measure_constant_caches(Draft& draft) {
  draft.measure("constant.cache.size", [&] {
    return find_knee(draft.rows().series("latency.constant", "stride=64", "bytes"), 1.1).last_level;
  });
  const auto added_at = [&](const std::string& stride) {
    return draft.row("latency.constant", "bytes=16384 " + stride) - draft["constant.latency"];
  };
  // Every load misses at the longest stride, and at the shortest only the first in each line does.
  draft.measure("constant.cache.outer_latency", [&] { return added_at("stride=256"); });
  draft.measure("constant.cache.line_size", [&] {
    return nearest_power_of_two(16 * added_at("stride=256") / added_at("stride=16"));
  });

  // The cost of a first read doubles with the stride until each one needs a fill of its own.
  draft.measure("constant.cache.fill_size", [&] {
    const auto costs = draft.rows().series("constants.first_read", "", "stride");
    const double threshold = 0.75 * costs.rbegin()->second;
    const auto is_level = [&](const auto& cost) { return cost.second >= threshold; };
    return std::find_if(costs.begin(), std::prev(costs.end()), is_level)->first;
  });
  draft.measure("constant.cache.miss_latency", [&] {
    const auto stride = std::lround(draft["constant.cache.fill_size"]);
    return to_decimals(draft.row("constants.first_read", "stride=" + std::to_string(stride)), -1);
  });
}

void measure_load_store(Draft& draft) {
  draft.copy_row("texture.latency", "latency.texture", "lanes=1");
  draft.copy_row("texture.interval", "l1.texture_interval", "width=4 stride=4");
  draft.copy_row("texture.sample_interval", "l1.sample_interval");
  draft.copy_row("load_store.store_interval", "l1.store_interval", "distinct_lines=1");
  draft.measure("load_store.operand_interval",
                [&] { return draft.row("lsu.store_interval", "registers=5") / 5; });
  draft.choose("load_store.coalescing", [&] {
    const auto after = [&](const char* sector) {
      return draft.row("lsu.last_sector_load", sector);
    };
    return after("after_sector=0") > 2 * after("after_sector=3") ? "sectors" : "lines";
  });
}

void measure_shared_memory(Draft& draft) {
  draft.copy_row("shared.latency", "latency.shared", "ways=1");
  draft.copy_row("shared.shuffle_latency", "lsu.shuffle_latency");
  const auto added_by = [&](const char* ways) {
    return draft.row("latency.shared", ways) - draft["shared.latency"];
  };
  // At a stride of two words, only lanes of different half-warps meet in a bank.
  draft.choose("shared.conflict_rule",
               [&] { return std::round(added_by("ways=2")) > 0 ? "warp" : "half_warp"; });
  draft.measure("load_store.conflict_latency",
                [&] { return added_by("ways=32") / (kLanes - 1) - 1; });
}

void measure_l1(Draft& draft) {
  draft.copy_row("l1.latency", "latency.l1", "stride=8 lanes=1");
  // Each lane has a line and a data bank of its own.
  draft.measure("l1.tag_banks", [&] {
    return nearest_power_of_two(kLanes /
                                draft.row("l1.hit_interval", "width=4 stride=132 lanes=32"));
  });
  draft.measure("l1.request_queue", [&] {
    return find_knee(draft.rows().series("l1.store_interval", "", "distinct_lines"), 1.1)
        .last_level;
  });
  draft.measure("l1.write_allocate", [&] {
    const auto after = [&](const char* history) { return draft.row("l1.load_after", history); };
    return after("history=sector_stored") < 2 * after("history=loaded") ? 1 : 0;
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

}  // namespace

void derive_sm_values(Draft& draft) {
  measure_launch(draft);
  measure_units(draft);
  measure_scheduling(draft);

  measure_instruction_caches(draft);
  measure_constant_loads(draft);
  measure_constant_caches(draft);
  measure_load_store(draft);
  measure_shared_memory(draft);
  measure_l1(draft);
  measure_l1_size(draft);
  measure_control(draft);
}

}  // namespace gpusim
