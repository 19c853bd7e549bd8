// The values of copies and memsets, from their times by size.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kCopyTime = "copies.time";
constexpr std::string_view kCopyRound = "copies.round";

/// A time as a function of a size.
struct CopyCost {
  double fixed_us = 0;
  double us_per_byte = 0;

  double bytes_per_second() const { return 1e6 / us_per_byte; }
};

/// The least squares of the relative errors, so that small copies count as much as large ones.
CopyCost fit_copy_cost(const ProbeRows& rows, const std::string& parameters) {
  const std::map<double, double> times = rows.series(kCopyTime, parameters, "bytes");
  if (times.size() < 2) {
    throw MissingRow(kCopyTime, parameters + " of a second size");
  }
  const auto weighted_mean = [&](const auto& value_of) {
    double sum = 0;
    double weights = 0;
    for (const auto& [bytes, time] : times) {
      sum += value_of(bytes, time) / (time * time);
      weights += 1 / (time * time);
    }
    return sum / weights;
  };
  const double mean_bytes = weighted_mean([](double bytes, double /*time*/) { return bytes; });
  const double mean_time = weighted_mean([](double /*bytes*/, double time) { return time; });
  const double slope =
      weighted_mean([&](double bytes, double time) { return (bytes - mean_bytes) * time; }) /
      weighted_mean([&](double bytes, double /*time*/) { return (bytes - mean_bytes) * bytes; });
  return {std::max(0.0, mean_time - slope * mean_bytes), slope};
}

double to_step(double value, double step) {
  return std::round(value / step) * step;
}

void set_duration(Draft& draft, const std::string& key, const Draft::Rule& microseconds) {
  draft.measure(
      key, [&] { return to_step(std::max(0.0, microseconds()) * kMicrosecond, 10 * kNanosecond); });
}

void set_bandwidth(Draft& draft, const std::string& key, const Draft::Rule& rule) {
  draft.measure(key, [&] { return to_step(rule(), kGigabytePerSecond / 10); });
}

/// The bytes of each copy in a round of these steps, and the round's microseconds.
std::pair<double, double> round_of(const Draft& draft, const std::string& steps) {
  return *draft.rows().series(kCopyRound, "steps=" + steps, "bytes").begin();
}

double microseconds_for(const Draft& draft, const std::string& kind, double bytes) {
  return 1e6 * bytes / draft["copy." + kind + ".bandwidth"];
}

void measure_link(Draft& draft, const std::string& kind) {
  for (const std::string memory : {"pinned", "pageable"}) {
    const std::string prefix = "copy." + kind + (memory == "pinned" ? "." : ".pageable_");
    const auto cost = [&] {
      return fit_copy_cost(draft.rows(), "memory=" + memory + " kind=" + kind);
    };
    set_duration(draft, prefix + "latency", [&] { return cost().fixed_us; });
    set_bandwidth(draft, prefix + "bandwidth", [&] { return cost().bytes_per_second(); });
  }
  set_duration(draft, "copy." + kind + ".queued_latency", [&] {
    const auto [bytes, time] = round_of(draft, kind);
    return time - microseconds_for(draft, kind, bytes);
  });
}

/// A round of three steps has three hand-overs between engines.
double hand_over_latency(const Draft& draft) {
  const auto [bytes, time] = round_of(draft, "to_device+kernel+to_host");
  const Experiment round = period_of(
      fmt::format("copy h2d 0 {0} pinned\nkernel empty\nexit\ncopy d2h 0 {0} pinned\n", bytes));
  return solve(draft.config(), "copy.hand_over_latency", {0, 100 * kMicrosecond, 10 * kNanosecond},
               round, cycles_in(time, draft.config()));
}

double duplex_bandwidth(const Draft& draft) {
  const auto [bytes, time] = *draft.rows().series(kCopyTime, "kind=both_ways", "bytes").rbegin();
  const double seconds = (time - draft["copy.to_device.latency"] / kMicrosecond) / 1e6;
  const auto [slow, fast] =
      std::minmax({draft["copy.to_device.bandwidth"], draft["copy.to_host.bandwidth"]});
  // The two share the link in proportion until the faster ends, and the other goes on alone.
  const double shared_seconds = seconds - (bytes / slow - bytes / fast);
  return (bytes + bytes * slow / fast) / shared_seconds;
}

/// `passes` is how often each byte crosses the DRAM's buses.
void measure_within_device(Draft& draft, const std::string& kind, double passes) {
  const auto cost = [&] { return fit_copy_cost(draft.rows(), "kind=" + kind); };
  set_duration(draft, "copy." + kind + ".latency", [&] { return cost().fixed_us; });
  draft.measure("copy." + kind + ".dram_share", [&] {
    const double peak = draft["dram.channels"] * draft["dram.bus_bandwidth"] * draft["dram.clock"];
    const double share = passes * cost().bytes_per_second() / peak;
    return std::min(1.0, std::round(100 * share) / 100);
  });
}

}  // namespace

bool has_copy_rows(const ProbeRows& rows) {
  return rows.has(kCopyTime);
}

void derive_copy_values(Draft& draft) {
  if (!has_copy_rows(draft.rows())) {
    return;
  }
  measure_link(draft, "to_device");
  measure_link(draft, "to_host");
  draft.derive("copy.hand_over_latency", Setting::Source::Fitted,
               [&] { return hand_over_latency(draft); });
  draft.derive("copy.engines", Setting::Source::Published,
               [&] { return std::clamp(draft.row("copies.engines"), 1.0, 2.0); });
  set_bandwidth(draft, "copy.duplex_bandwidth", [&] { return duplex_bandwidth(draft); });
  measure_within_device(draft, "on_device", 2);
  measure_within_device(draft, "memset", 1);
}

}  // namespace gpusim
