// DRAM's organisation and rates.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

constexpr unsigned kChannels = 2;
constexpr unsigned kSms = 4;
constexpr unsigned kThreads = kSms * 1024;

void measure_organisation(Draft& draft) {
  // A 64-bit channel of HBM3 is two pseudo-channels. Before Hopper, 64 bits are one of HBM2's.
  draft.derive("dram.pseudo_channels", Setting::Source::Published, [&] {
    const bool stacked = draft.row("device.memory_bus") == 64 * draft["dram.channels"];
    return stacked && draft["sm.architecture"] >= 90 ? 2 : 1;
  });
  draft.measure("dram.banks", [&] {
    return nearest_power_of_two(draft.row("dram.banks") / draft["dram.channels"]);
  });
  draft.derive("dram.bank_groups", Setting::Source::Estimated,
               [&] { return std::ceil(draft["dram.banks"] / 4); });
  draft.measure("dram.row_size", [&] { return nearest_power_of_two(draft.row("dram.row")); });
  draft.measure("dram.row_interleave", [&] {
    return std::min(nearest_power_of_two(draft.row("dram.run_in_row")), draft["dram.row_size"]);
  });
}

void measure_timings(Draft& draft) {
  const auto duration = [&](std::string_view probe) {
    return std::round(draft.row(probe) / draft["sm.clock"] * kGigahertz) * kNanosecond;
  };
  // A conflict shows the whole row cycle (tRC), of which the precharge is an estimate.
  draft.measure("dram.timing.activate_to_precharge",
                [&] { return duration("dram.conflict_delay") - draft["dram.timing.precharge"]; });
  draft.measure("dram.timing.refresh_interval", [&] { return duration("dram.refresh_period"); });
  draft.measure("dram.timing.refresh", [&] { return duration("dram.refresh_delay"); });
}

/// Writing one or two sectors of every line leaves DRAM idle at times, so the slices set the rate.
void measure_write_backs(Draft& draft) {
  draft.measure("l2.write_back_interval", [&] {
    const double lines = std::max(draft.row("dram.strided_write", "run=32 stride=128"),
                                  draft.row("dram.strided_write", "run=32 stride=64") / 2);
    return to_decimals(draft["l2.slices"] * draft["l2.clock"] / draft["sm.clock"] / lines, 2);
  });
}

/// Two channels, with a slice each, stand for all. Nothing before them is a limit, and the values
/// that are derived later are fixed, since they would otherwise sway each calibration differently.
Config two_channels(const Draft& draft) {
  Config config = draft.config();
  set_number(config, "sm.count", kSms);
  set_number(config, "l2.slices", kChannels);
  set_number(config, "dram.channels", kChannels);
  set_number(config, "l2.size", 256 * kChannels * kLine * draft["l2.ways"]);
  for (const auto& [key, value] :
       std::initializer_list<std::pair<const char*, const char*>>{{"l2.partitions", "1"},
                                                                  {"l2.latency", "15"},
                                                                  {"l2.misses", "256"},
                                                                  {"l2.interleave", "512B"},
                                                                  {"l2.dirty_share", "0.25"},
                                                                  {"crossbar.perfect", "true"},
                                                                  {"crossbar.latency", "100"},
                                                                  {"dram.latency", "100"},
                                                                  {"launch.latency", "100"},
                                                                  {"load_store.loads", "256"}}) {
    config.set(key, value);
  }
  return config;
}

/// Each thread makes an access in each step. `address` is in terms of their number, `n`.
Experiment each_access(std::string_view operation, std::string_view address, unsigned steps) {
  return each_step(fmt::format("kernel probe grid {} block 1024\n"
                               "repeat {{0}}\n"
                               "  let n = gid + {}*i\n"
                               "  {} 4GiB + {} bytes 16 cache bypass independent\n"
                               "end",
                               kSms, kThreads, operation, address),
                   steps);
}

/// The cycles for a step, if the whole GPU completes `rate` of the threads' accesses in a cycle.
double step_cycles(const Draft& draft, double rate) {
  return kThreads / (rate / draft["dram.channels"] * kChannels);
}

/// A stream keeps the bus busy, but for the stalls at each refresh.
void fit_refresh_stall(Draft& draft) {
  Config config = two_channels(draft);
  config.set("dram.timing.four_activates", "1ns");
  fit_key(draft, "dram.timing.refresh_stall", {0, 25.6 * kNanosecond, kNanosecond / 5}, config,
          each_access("load", "16*n", 64),
          [&] { return step_cycles(draft, draft.row("dram.read") / 16); });
}

/// Pairs of threads take a random sector, and so open a row. Each stage permutes the 64-byte pieces
/// of 1 GiB, so that none comes twice.
Experiment random_sectors(std::string_view operation) {
  const std::string spread = "(n/2*0x3779b1 % 16MiB)";
  return each_access(operation,
                     fmt::format("64*(({0} ^ {0} >> 12)*0x6659fd % 16MiB) + n%2*16", spread), 16);
}

void fit_activate_rate(Draft& draft) {
  fit_key(draft, "dram.timing.four_activates", {kNanosecond, 100 * kNanosecond, kNanosecond / 10},
          two_channels(draft), random_sectors("load"),
          [&] { return step_cycles(draft, 2 * draft.row("dram.random_read", "run=32")); });
}

/// A write holds its bank for longer than a read, so random writes are limited by how many banks
/// the scheduler finds work for.
void fit_write_rows(Draft& draft) {
  fit_key(draft, "dram.write_rows", {4, 256, 2}, two_channels(draft), random_sectors("store"),
          [&] { return step_cycles(draft, 2 * draft.row("dram.random_write", "run=32")); });
}

}  // namespace

void derive_dram_values(Draft& draft) {
  measure_organisation(draft);
  measure_timings(draft);
  measure_write_backs(draft);
  fit_refresh_stall(draft);
  fit_activate_rate(draft);
  fit_write_rows(draft);
}

}  // namespace gpusim
