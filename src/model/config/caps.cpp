// A preset is taken to be balanced. A cap is a ceiling that a raised key has outgrown, by more than
// it does in the preset.
#include "config/caps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "config/fit.hpp"
#include "config/line_size.hpp"

namespace gpusim {
namespace {

using Amount = double (*)(const Numbers&);

constexpr double kNoCeiling = HUGE_VAL;

/// The most that one part lets through.
struct Ceiling {
  std::string_view part;
  Amount amount;
  std::vector<std::string_view>
      keys;  ///< Each one raises it; the first that was left alone is used.
};

/// Something that users raise, and the parts that must keep up with it.
struct Demand {
  std::vector<std::string_view> keys;
  Amount amount;
  std::string_view unit;
  double unit_size = 1;
  std::vector<Ceiling> ceilings;
};

// The ceilings on bandwidth are in bytes a second, of a stream that is spread over all of memory.

double slice_cycles(const Numbers& gpu) {
  return gpu["l2.slices"] * gpu["l2.clock"];
}

double remote_share(const Numbers& gpu) {
  return gpu["l2.enabled"] == 0 ? 0 : 1 - 1 / gpu["l2.partitions"];
}

double over_link(double bandwidth, const Numbers& gpu) {
  return remote_share(gpu) == 0 ? kNoCeiling : bandwidth / remote_share(gpu);
}

double link_ceiling(const Numbers& gpu) {
  // On a ring a message crosses several links, of which a partition has two.
  const double partitions = gpu["l2.partitions"];
  const bool is_ring =
      partitions > 2 && gpu["l2.link_topology"] == static_cast<double>(LinkTopology::Ring);
  const double hops = is_ring ? std::floor(partitions * partitions / 4) / (partitions - 1) : 1;
  return over_link(slice_cycles(gpu) * gpu["l2.link_bandwidth"] / std::max(1.0, hops / 2), gpu);
}

/// Of a copy, whose remote reads pass through two slices.
double slice_ceiling(const Numbers& gpu) {
  return 2 * slice_cycles(gpu) /
         ((1 + remote_share(gpu)) / gpu["l2.read_bandwidth"] + 1 / gpu["l2.write_bandwidth"]);
}

/// In seconds, from a slice and back.
double dram_round_trip(const Numbers& gpu) {
  constexpr double kInBusyChannel = 100e-9;
  return 2 * gpu["dram.latency"] / gpu["l2.clock"] + kInBusyChannel;
}

double mshr_ceiling(const Numbers& gpu) {
  return gpu["l2.slices"] * gpu["l2.misses"] * kLineBytes / dram_round_trip(gpu);
}

double link_request_ceiling(const Numbers& gpu) {
  const double round_trip = dram_round_trip(gpu) + 2 * gpu["l2.link_latency"] / gpu["l2.clock"];
  return over_link(gpu["l2.slices"] * gpu["l2.link_requests"] * kLineBytes / round_trip, gpu);
}

double in_crossbar(double bandwidth, const Numbers& gpu) {
  return gpu["crossbar.perfect"] != 0 ? kNoCeiling : bandwidth;
}

double gpc_port_ceiling(const Numbers& gpu) {
  const double ports = std::min(gpu["crossbar.clusters"], gpu["sm.count"]);
  return in_crossbar(ports * slice_cycles(gpu) * gpu["crossbar.cluster_bandwidth"], gpu);
}

double reply_port_ceiling(const Numbers& gpu) {
  return in_crossbar(gpu["sm.count"] * gpu["sm.clock"] * gpu["crossbar.reply_bandwidth"], gpu);
}

/// Of a copy, half of whose bytes leave the SMs.
double request_port_ceiling(const Numbers& gpu) {
  const double cycles =
      2 * gpu["crossbar.header_cycles"] + kLineBytes / gpu["crossbar.request_bandwidth"];
  return in_crossbar(gpu["sm.count"] * gpu["sm.clock"] * 2 * kLineBytes / cycles, gpu);
}

double dram_demand(const Numbers& gpu) {
  return gpu["l2.perfect"] != 0 || gpu["dram.perfect"] != 0 ? 0 : peak_dram_bandwidth(gpu);
}

double l2_demand(const Numbers& gpu) {
  return slice_cycles(gpu) * gpu["l2.read_bandwidth"];
}

double warps_in_registers(const Numbers& gpu) {
  constexpr double kRegistersOfLeanWarp = 32 * 32;
  return std::floor(gpu["registers.count"] / kRegistersOfLeanWarp);
}

double fixed_carve_out(const Numbers& gpu) {
  return gpu["shared.carve_out"] == 0 ? kNoCeiling : gpu["shared.carve_out"];
}

double duplex_demand(const Numbers& gpu) {
  return gpu["copy.to_device.bandwidth"] + gpu["copy.to_host.bandwidth"];
}

double duplex_ceiling(const Numbers& gpu) {
  return gpu["copy.engines"] < 2 ? kNoCeiling : gpu["copy.duplex_bandwidth"];
}

/// DRAM's comes first.
const std::vector<Demand>& demands() {
  // clang-format off
  static const std::vector<Demand> table = {
    {{"dram.bandwidth", "dram.channels", "dram.clock", "dram.bus_bandwidth"},
     dram_demand, "GB/s", kGigabytePerSecond,
     {{"the link between the L2's partitions", link_ceiling, {"l2.slices", "l2.link_bandwidth"}},
      {"the L2's slices", slice_ceiling, {"l2.slices", "l2.clock"}},
      {"the L2's MSHRs", mshr_ceiling, {"l2.slices", "l2.misses"}},
      {"the requests in flight on the link", link_request_ceiling, {"l2.slices", "l2.link_requests"}},
      {"the GPCs' ports", gpc_port_ceiling, {"l2.slices", "crossbar.cluster_bandwidth"}},
      {"the SMs' ports from the L2", reply_port_ceiling, {"crossbar.reply_bandwidth"}},
      {"the SMs' ports to the L2", request_port_ceiling, {"crossbar.request_bandwidth"}}}},
    {{"l2.read_bandwidth", "l2.slices", "l2.clock"},
     l2_demand, "GB/s", kGigabytePerSecond,
     {{"the GPCs' ports", gpc_port_ceiling, {"crossbar.cluster_bandwidth", "crossbar.clusters"}},
      {"the SMs' ports from the L2", reply_port_ceiling, {"crossbar.reply_bandwidth"}}}},
    {{"sm.max_warps"},
     [](const Numbers& gpu) { return gpu["sm.max_warps"]; }, "warps", 1,
     {{"the register file, at 32 registers a thread", warps_in_registers, {"registers.count"}}}},
    {{"shared.size"},
     [](const Numbers& gpu) { return gpu["shared.size"]; }, "KiB", kKiB,
     {{"the fixed carve-out", fixed_carve_out, {"shared.carve_out"}}}},
    {{"copy.to_device.bandwidth", "copy.to_host.bandwidth"},
     duplex_demand, "GB/s", kGigabytePerSecond,
     {{"copies in both directions at once", duplex_ceiling, {"copy.duplex_bandwidth"}}}},
  };
  // clang-format on
  return table;
}

/// Rounds up to what one would type: whole megahertz, KiB or GB/s, or else tenths.
double round_up_for(std::string_view key, double value, const Numbers& gpu) {
  const ValueKind kind = all_keys()[find_key(key)].kind;
  const double per_unit = kind == ValueKind::Frequency   ? 1 / kMegahertz
                          : kind == ValueKind::Bandwidth ? 1 / kGigabytePerSecond
                          : kind == ValueKind::Size      ? 1 / kKiB
                          : kind == ValueKind::Count     ? 1
                                                         : 10;
  constexpr double kNoise = 1e-6;
  const double rounded = std::ceil(value * per_unit - kNoise) / per_unit;
  return key == "l2.slices" ? shared_by_partitions(rounded, gpu) : nearest_allowed(key, rounded);
}

/// The least value of `key` with which a ceiling reaches `wanted`; nothing if none does.
std::optional<double> value_to_reach(const Ceiling& ceiling, double wanted, std::string_view key,
                                     Numbers gpu) {
  constexpr int kHalvings = 60;
  const auto reaches = [&](double value) {
    gpu[key] = value;
    return ceiling.amount(gpu) >= wanted;
  };
  double low = gpu[key];
  double high = nearest_allowed(key, HUGE_VAL);
  if (!reaches(high)) {
    return std::nullopt;
  }
  for (int step = 0; step < kHalvings; ++step) {
    const double middle = (low + high) / 2;
    (reaches(middle) ? high : low) = middle;
  }
  return round_up_for(key, high, gpu);
}

struct Cap {
  std::string_view key;
  double lifting_value = 0;
  const Ceiling* ceiling = nullptr;
  double amount = 0;
};

std::optional<Cap> cap_by(const Ceiling& ceiling, const Demand& demand, const KeyValues& values) {
  // No part runs at its very peak, so a slight shortfall costs nothing.
  constexpr double kHarmless = 0.95;
  constexpr double kMostHeadroom = 1.25;
  const double wanted = demand.amount(values.numbers());
  const double amount = ceiling.amount(values.numbers());
  const double headroom = ceiling.amount(values.preset()) / demand.amount(values.preset());
  if (amount >= kHarmless * std::min(1.0, headroom) * wanted) {
    return std::nullopt;
  }
  const double target = std::min(headroom, kMostHeadroom) * wanted;
  for (const std::string_view key : ceiling.keys) {
    if (!values.left_alone(key)) {
      continue;
    }
    if (const auto value = value_to_reach(ceiling, target, key, values.numbers())) {
      return Cap{key, *value, &ceiling, amount};
    }
  }
  return std::nullopt;
}

std::vector<std::string> raised_among(const std::vector<std::string_view>& keys,
                                      const KeyValues& values) {
  std::vector<std::string> raised;
  for (const std::string_view key : keys) {
    if (values.raised(key)) {
      raised.emplace_back(key);
    }
  }
  return raised;
}

/// One for each key: its lowest ceiling, and the value that lifts all of them.
std::vector<Cap> caps_on(const Demand& demand, const KeyValues& values) {
  std::vector<Cap> caps;
  if (raised_among(demand.keys, values).empty() ||
      demand.amount(values.numbers()) <= demand.amount(values.preset())) {
    return caps;
  }
  for (const Ceiling& ceiling : demand.ceilings) {
    const std::optional<Cap> cap = cap_by(ceiling, demand, values);
    if (!cap) {
      continue;
    }
    const auto same = std::ranges::find(caps, cap->key, &Cap::key);
    if (same == caps.end()) {
      caps.push_back(*cap);
      continue;
    }
    const double lifts_both = std::max(same->lifting_value, cap->lifting_value);
    *same = cap->amount < same->amount ? *cap : *same;
    same->lifting_value = lifts_both;
  }
  std::ranges::stable_sort(caps, {}, &Cap::amount);
  return caps;
}

std::string amount_text(double amount, const Demand& demand) {
  return with_thousands(static_cast<std::uint64_t>(std::round(amount / demand.unit_size)));
}

bool is_in_force(std::string_view key, const KeyValues& values) {
  return !values.left_alone(key) && values[key] != 0;
}

/// Someone who gives the SMs, the L2 and DRAM all at once describes a whole GPU, as a data sheet
/// does. Someone who gives fewer asks what those alone would do.
bool is_to_be_balanced(const KeyValues& values) {
  const std::string choice = value_text("balance", values["balance"]);
  if (choice != "auto") {
    return choice == "true";
  }
  const auto is_set = [&values](std::string_view key) { return !values.left_alone(key); };
  return !values.is_complete() && is_set("sm.count") && is_set("l2.size") &&
         std::ranges::any_of(demands().front().keys, is_set);
}

/// The keys that set a resource's rate, by its metric. The first is the one to suggest.
std::vector<std::string_view> keys_behind(std::string_view use) {
  static const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> table = {
      {"use.block_launch", {"launch.retire_interval", "launch.start_interval"}},
      {"use.crossbar_requests", {"crossbar.request_bandwidth"}},
      {"use.crossbar_replies", {"crossbar.reply_bandwidth"}},
      {"use.cluster_ports", {"crossbar.cluster_bandwidth", "crossbar.clusters"}},
      {"use.l2", {"l2.slices", "l2.clock", "l2.read_bandwidth", "l2.write_bandwidth"}},
      {"use.atomics", {"l2.clock", "l2.integer_atomic_latency", "l2.float_atomic_latency"}},
      {"use.l2_link", {"l2.link_bandwidth"}},
      {"use.dram", {"dram.channels", "dram.clock", "dram.bus_bandwidth", "dram.bandwidth"}},
      {"use.sm_network", {"cluster.bandwidth", "cluster.switch_bandwidth"}},
      {"use.translation", {"tlb.l2.lookups", "tlb.walkers"}},
  };
  const auto row = std::ranges::find(table, use, [](const auto& each) { return each.first; });
  // Every other resource is part of an SM.
  return row != table.end()
             ? row->second
             : std::vector<std::string_view>{"sm.count", "sm.clock", "sm.schedulers"};
}

}  // namespace

void lift_caps(KeyValues& values) {
  for (const Demand& demand : demands()) {
    const bool is_dram = &demand == &demands().front();
    if (!is_to_be_balanced(values) && !(is_dram && is_in_force("dram.bandwidth", values))) {
      continue;
    }
    const std::vector<std::string> raised = raised_among(demand.keys, values);
    for (const Cap& cap : caps_on(demand, values)) {
      values.adjust(cap.key, cap.lifting_value, raised, "to keep up with " + in_words(raised));
    }
  }
}

void report_caps(KeyValues& values) {
  for (const Demand& demand : demands()) {
    const std::vector<std::string> raised = raised_among(demand.keys, values);
    for (const Cap& cap : caps_on(demand, values)) {
      const std::string lifting = value_text(cap.key, cap.lifting_value);
      const std::string_view direct = cap.ceiling->keys.back();
      const std::string text = fmt::format(
          "{}, which was left alone, caps {} at about {} of {} {}, through {}{}. Set {}={} to lift "
          "the cap{}.",
          values.shown(cap.key), in_words(raised), amount_text(cap.amount, demand),
          amount_text(demand.amount(values.numbers()), demand), demand.unit, cap.ceiling->part,
          direct == cap.key ? "" : fmt::format(" ({})", values.shown(direct)), cap.key, lifting,
          is_to_be_balanced(values) ? "" : ", or balance=true to lift every such cap");
      values.remark({ConfigRemark::Kind::Capped, raised, std::string(cap.key), lifting, text});
    }
  }
}

std::optional<ConfigRemark> cap_of_bottleneck(const KeyValues& values, std::string_view use) {
  const std::vector<std::string> raised =
      raised_among({"sm.count", "sm.clock", "sm.schedulers", "crossbar.request_bandwidth",
                    "crossbar.reply_bandwidth", "crossbar.cluster_bandwidth", "l2.slices",
                    "l2.clock", "l2.read_bandwidth", "l2.write_bandwidth", "l2.link_bandwidth",
                    "dram.channels", "dram.clock", "dram.bus_bandwidth", "dram.bandwidth"},
                   values);
  const std::vector<std::string_view> keys = keys_behind(use);
  const auto is_as_in_preset = [&](std::string_view key) {
    return values.left_alone(key) && values[key] == values.preset()[key];
  };
  if (raised.empty() || !std::ranges::all_of(keys, is_as_in_preset)) {
    return std::nullopt;
  }
  double growth = dram_demand(values.numbers()) / dram_demand(values.preset());
  for (const std::string& key : raised) {
    growth = std::max(growth, key.starts_with("dram.") ? 1 : values[key] / values.preset()[key]);
  }
  const std::string_view key = keys.front();
  const std::string value = value_text(
      key, key.ends_with("interval") ? nearest_allowed(key, values[key] / growth)
                                     : round_up_for(key, values[key] * growth, values.numbers()));
  return ConfigRemark{
      ConfigRemark::Kind::Capped, raised, std::string(key), value,
      fmt::format(
          "This kernel's bottleneck is set by {}, which was left alone and so caps the gain "
          "from {}. {}={} would keep pace.",
          values.shown(key), in_words(raised), key, value)};
}

}  // namespace gpusim
