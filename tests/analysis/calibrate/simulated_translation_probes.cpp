// The probes of the TLBs.
#include "analysis/calibrate/simulated_probes.hpp"

namespace gpusim {
namespace {

/// One thread visits the regions in turn, for {0} laps, at a line that differs between regions.
std::string laps_of(unsigned regions, unsigned stride_mib) {
  return fmt::format(
      "kernel k block 32\nrepeat {{0}}\n"
      "load 4GiB + {}MiB*i + 4224*i lanes 0 cache bypass dependent repeat {}\nend",
      stride_mib, regions);
}

/// The real probe averages over thousands of lines, so that the slices' distances cancel. Here the
/// same lines are timed with a perfect TLB instead.
void probe_reach(Bench& bench) {
  constexpr double kHitLatency = 300;
  const Bench perfect = bench.with("tlb.perfect", "true");
  const auto report = [&](unsigned regions, unsigned mib) {
    const std::string laps = laps_of(regions, mib);
    bench.report("translation.latency", fmt::format("stride_mib={} regions={}", mib, regions),
                 kHitLatency + (bench.per_step(laps, 2) - perfect.per_step(laps, 2)) / regions);
  };
  for (const unsigned regions : {8, 16, 17, 24, 32, 48, 64}) {
    report(regions, 64);
  }
  for (const unsigned mib : {2, 8, 16, 32, 64}) {
    report(256, mib);
  }
}

/// A GPC's SMs read lines that the L2 holds, each lane in a region of its own.
void probe_miss_rate(Bench& bench) {
  const unsigned sms = bench.sms() / static_cast<unsigned>(bench.published("crossbar.clusters"));
  const std::string reads = fmt::format(
      "kernel k grid {} block 256\nexit\nblock 0-{}\n"
      "load 4GiB + (64MiB + 4224)*(32*((warp + i) % 8) + lane) + 32*(block % 4) cache bypass "
      "repeat {{0}}",
      bench.sms(), sms - 1);
  bench.report("translation.cached_read_by_group", "group=gpc span_mib=16384",
               sms * 256 / bench.per_step(reads, 16));
}

}  // namespace

void probe_translation(Bench& bench) {
  probe_reach(bench);
  probe_miss_rate(bench);
}

}  // namespace gpusim
