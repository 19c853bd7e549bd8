// The values of copies and memsets, from their times by size.

#include <algorithm>
#include <cmath>

#include "calibrate/draft.hpp"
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

class CopyMeasurer {
 public:
  CopyMeasurer(const ProbeRows& rows, Draft& draft) : rows_(rows), draft_(draft) {}

  void over_link(const std::string& key_start, const std::string& parameters) {
    latency(key_start, parameters);
    bandwidth(key_start + "bandwidth",
              [&] { return fit_copy_cost(rows_, parameters).bytes_per_second(); });
  }

  /// `passes` is how often each byte crosses the DRAM's buses.
  void within_device(const std::string& kind, double passes) {
    latency("copy." + kind + ".", "kind=" + kind);
    draft_.derive("copy." + kind + ".dram_share", Setting::Source::Measured, [&] {
      const double peak =
          draft_["dram.channels"] * draft_["dram.bus_bandwidth"] * draft_["dram.clock"];
      const double share = passes * fit_copy_cost(rows_, "kind=" + kind).bytes_per_second() / peak;
      return std::min(1.0, std::round(100 * share) / 100);
    });
  }

  void queued(const std::string& kind) {
    duration("copy." + kind + ".queued_latency", [&] {
      const auto [bytes, time] = round_of(kind);
      return time - microseconds_for(kind, bytes);
    });
  }

  /// The time of a round of three steps, less the steps themselves, is three hand-overs between
  /// engines.
  void hand_over() {
    duration("copy.hand_over_latency", [&] {
      auto [bytes, time] = round_of("to_device+kernel+to_host");
      time -= 1e6 * draft_["launch.overhead"] / draft_["sm.clock"];
      for (const std::string kind : {"to_device", "to_host"}) {
        time -= draft_["copy." + kind + ".latency"] / kMicrosecond + microseconds_for(kind, bytes);
      }
      return time / 3;
    });
  }

  void both_ways() {
    draft_.derive("copy.engines", Setting::Source::Published,
                  [&] { return std::clamp(rows_.value("copies.engines"), 1.0, 2.0); });
    bandwidth("copy.duplex_bandwidth", [&] {
      const auto [bytes, time] = *rows_.series(kCopyTime, "kind=both_ways", "bytes").rbegin();
      const double seconds = (time - draft_["copy.to_device.latency"] / kMicrosecond) / 1e6;
      const auto [slow, fast] =
          std::minmax({draft_["copy.to_device.bandwidth"], draft_["copy.to_host.bandwidth"]});
      // The two share the link in proportion until the faster ends, and the other goes on alone.
      const double shared_seconds = seconds - (bytes / slow - bytes / fast);
      return (bytes + bytes * slow / fast) / shared_seconds;
    });
  }

 private:
  /// Its copies' bytes, and its microseconds.
  std::pair<double, double> round_of(const std::string& steps) const {
    return *rows_.series(kCopyRound, "steps=" + steps, "bytes").begin();
  }

  double microseconds_for(const std::string& kind, double bytes) const {
    return 1e6 * bytes / draft_["copy." + kind + ".bandwidth"];
  }

  void duration(const std::string& key, const Draft::Rule& microseconds) {
    draft_.derive(key, Setting::Source::Measured, [&] {
      return to_step(std::max(0.0, microseconds()) * kMicrosecond, 10 * kNanosecond);
    });
  }

  void latency(const std::string& key_start, const std::string& parameters) {
    duration(key_start + "latency", [&] { return fit_copy_cost(rows_, parameters).fixed_us; });
  }

  void bandwidth(const std::string& key, const Draft::Rule& rule) {
    draft_.derive(key, Setting::Source::Measured,
                  [&] { return to_step(rule(), kGigabytePerSecond / 10); });
  }

  const ProbeRows& rows_;
  Draft& draft_;
};

}  // namespace

void derive_copy_values(const ProbeRows& rows, Draft& draft) {
  if (!rows.has(kCopyTime)) {
    return;
  }
  CopyMeasurer measurer(rows, draft);
  for (const std::string kind : {"to_device", "to_host"}) {
    measurer.over_link("copy." + kind + ".", "memory=pinned kind=" + kind);
    measurer.over_link("copy." + kind + ".pageable_", "memory=pageable kind=" + kind);
    measurer.queued(kind);
  }
  measurer.hand_over();
  measurer.both_ways();
  measurer.within_device("on_device", 2);
  measurer.within_device("memset", 1);
}

}  // namespace gpusim
