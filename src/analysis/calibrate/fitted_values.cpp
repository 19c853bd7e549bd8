// The values that no probe sees directly. Each is chosen so that a probe's access pattern, written
// as a small trace, takes as long in the simulator as it did on the GPU.

#include <fmt/core.h>

#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"
#include "gpusim/error.hpp"
#include "gpusim/simulate.hpp"
#include "isa/instruction.hpp"

namespace gpusim {
namespace {

void fit_tensor_latency(Draft& draft) {
  fit_key(draft, "units.tensor.latency", {1, 128}, one_sm(draft),
          each_step("HMMA.16816.F32 repeat {0} dependent", 64),
          [&] { return draft.row("arithmetic.latency", "instruction=HMMA.16816"); });
}

/// The bytes and the cycles of the probe's longest loop that the outer cache holds with ease.
std::pair<double, double> loop_in_outer_cache(const Draft& draft) {
  const auto paces = draft.rows().series("control.loop_by_size", "warps=1 sms=1", "kib");
  const auto longer = paces.upper_bound(draft["instruction_cache.outer_size"] / kKiB / 2);
  if (longer == paces.begin()) {
    throw MissingRow("control.loop_by_size", "that is short enough");
  }
  const auto [kib, pace] = *std::prev(longer);
  return {kib * kKiB, pace * kib * kKiB / kInstructionBytes};
}

/// The loop's pace is put down to the latency, and only bounds the interval between misses.
void fit_instruction_fetch(Draft& draft) {
  draft.derive("instruction_cache.miss_interval", Setting::Source::Estimated, [&] {
    const auto [bytes, cycles] = loop_in_outer_cache(draft);
    return std::min(draft["instruction_cache.miss_interval"],
                    std::floor(cycles / bytes * draft["instruction_cache.line_size"]));
  });
  draft.derive("instruction_cache.outer_latency", Setting::Source::Fitted, [&] {
    const auto [bytes, cycles] = loop_in_outer_cache(draft);
    std::string loop = "repeat {0}\n";
    for (unsigned pc = 0; pc < bytes; pc += kInstructionBytes) {
      loop += fmt::format("compute independent pc {}\n", pc);
    }
    return solve(one_sm(draft), "instruction_cache.outer_latency", {0, 512},
                 each_step(loop + "end", 2), cycles);
  });
}

/// Lines that are fetched ahead would speed up a chase from each line to the next.
void fit_constant_prefetch(Draft& draft) {
  fit_key(draft, "constant.cache.prefetch", {0, 3}, one_sm(draft),
          each_step("load constant 64*(i % 256) lanes 0 repeat {0} dependent", 256),
          [&] { return std::round(draft.row("latency.constant", "stride=64 bytes=16384")); });
}

/// The share of a chase's loads that miss the L1, by its KiB: from the last footprint that fits to
/// the first at which all miss.
std::map<double, double> rise_of_l1_misses(const Draft& draft) {
  constexpr double kMargin = 0.05;
  const auto times = draft.rows().series("latency.l1_by_footprint", "shared=0 stride=128", "kib");
  const double hit = times.begin()->second;
  const double miss = times.rbegin()->second;
  if (miss < 2 * hit) {
    throw InputError("its probe did not reach the limit");
  }
  std::map<double, double> shares;
  for (const auto& [kib, time] : times) {
    const double share = (time - hit) / (miss - hit);
    if (share < kMargin) {
      shares.clear();
    }
    shares[kib] = share;
    if (share > 1 - kMargin) {
      break;
    }
  }
  return shares;
}

/// The more ways a set has, the more sharply the misses rise as a chase outgrows the L1.
double nearest_l1_ways(const Draft& draft) {
  std::map<double, double> squared_errors{{1, 0}, {2, 0}, {4, 0}, {8, 0}, {16, 0}};
  Config config = one_sm(draft);
  for (const auto& [kib, share] : rise_of_l1_misses(draft)) {
    const Trace twice_round = trace_of(
        fmt::format("load 0x10000000 + (128*i) % {0}KiB lanes 0 repeat 2*{0}KiB/128 dependent",
                    std::min(kib, draft["l1.size"] / kKiB * 2)));
    for (auto& [ways, error] : squared_errors) {
      set_number(config, "l1.ways", ways);
      const double hits =
          simulate(twice_round, config, {.threads = 1}).front().metrics["global.load.l1_hit_rate"];
      error += std::pow(1 - 2 * hits / 100 - share, 2);
    }
  }
  return std::ranges::min_element(squared_errors, {},
                                  [](const auto& entry) { return entry.second; })
      ->first;
}

/// That of the median SM, less the cost of timing one access.
double hit_latency(const Draft& draft) {
  return draft.row("l2.hit_latency_over_sms", "percentile=50") - timer_cycles(draft);
}

/// Over lines of all partitions. Misses were timed on one SM only, so what they add to its hits
/// goes onto the median SM's.
double miss_latency(const Draft& draft) {
  const auto extra = [&](const std::string& home) {
    return draft.row("l2.latency_mean", "state=cold home=" + home) -
           draft.row("l2.latency_mean", "state=read_here home=" + home);
  };
  const bool divided = draft["l2.partitions"] > 1;
  return hit_latency(draft) + (divided ? (extra("near") + extra("far")) / 2 : extra("near"));
}

/// What the link adds to the mean miss: half of them cross it. Hits show its latency with less
/// noise than misses do.
double link_share(const Draft& draft) {
  const auto hit = [&](const std::string& home) {
    return draft.row("l2.latency_mean", "state=read_there home=" + home);
  };
  return (hit("far") - hit("near")) / 2;
}

void fit_memory_latencies(Draft& draft) {
  const std::string chase = " lanes 0 cache bypass repeat {0} dependent";
  // The latencies that are still to be fitted must not sway these fits, nor must refresh.
  const auto quiet = [&] {
    Config config = one_sm(draft);
    config.set("dram.latency", "100");
    config.set("dram.refresh", "off");
    return config;
  };
  const auto undivided = [](Config config) {
    config.set("l2.partitions", "1");
    return config;
  };
  const Experiment hits = each_step("load 0x10000000 + 4224*(i % 512)" + chase, 512);
  fit_key(draft, "crossbar.latency", {2, 512}, undivided(quiet()), hits,
          [&] { return hit_latency(draft); });

  const Experiment misses = each_step("load 0x10000000 + 4224*i" + chase, 4000);
  if (draft["l2.partitions"] > 1) {
    fit_key(draft, "l2.link_latency", {1, 512}, quiet(), misses,
            [&] { return link_share(draft) + misses(undivided(quiet())); });
  }
  fit_key(draft, "dram.latency", {1, 1024}, one_sm(draft), misses,
          [&] { return miss_latency(draft); });
}

/// One SM streams a line at a time, with too many loads ready for anything else to be the limit.
void fit_loads_in_flight(Draft& draft) {
  constexpr double kLoadsInStep = 32 * 32;
  const std::string stream =
      "kernel stream block 1024\n"
      "repeat {0} as round\n"
      "  load 0x10000000 + 128KiB*round + 4KiB*warp + 128*i + 4*lane repeat 32\n"
      "  compute int\n"
      "end";
  fit_key(draft, "load_store.loads", {8, 1024, 8}, one_sm(draft), each_step(stream, 16), [&] {
    return kLoadsInStep / draft.row("misses.stream", "cache=l1 width=4 sectors=4 shared=0");
  });
}

/// An SM holds so few large blocks that the trip to the block scheduler and back sets their rate.
void fit_launch_latency(Draft& draft) {
  fit_key(draft, "launch.latency", {1, 1024}, one_sm(draft),
          each_step("kernel turnover grid {0} block 1024 registers 8\n"
                    "compute uniform\n"
                    "compute int repeat 2 dependent\n"
                    "exit dependent",
                    64),
          [&] { return draft.row("launch.interval", "threads=1024"); });
}

void fit_launch_overhead(Draft& draft) {
  const auto beyond_the_sms = [&](std::string_view probe) {
    Config config = draft.config();
    config.set("launch.overhead", "0");
    const Trace empty = trace_of(fmt::format(
        "kernel empty grid {} block 128 registers 8\nload constant 0x28\nexit", draft["sm.count"]));
    return 10 * std::round((draft.row(probe) - cycles_of(empty, config)) / 10);
  };
  const bool profiled = draft.rows().has(kProfiledEmptyKernel);
  draft.derive(
      "launch.overhead", profiled ? Setting::Source::Fitted : Setting::Source::Estimated,
      [&] { return beyond_the_sms(profiled ? kProfiledEmptyKernel : "empty_kernel.queued"); });
}

}  // namespace

void derive_fitted_values(Draft& draft) {
  fit_tensor_latency(draft);
  fit_instruction_fetch(draft);
  fit_constant_prefetch(draft);
  draft.derive("l1.ways", Setting::Source::Fitted, [&] { return nearest_l1_ways(draft); });
  fit_launch_latency(draft);
  fit_memory_latencies(draft);
  fit_loads_in_flight(draft);
  fit_launch_overhead(draft);
}

}  // namespace gpusim
