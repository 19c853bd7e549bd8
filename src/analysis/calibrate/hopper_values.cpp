// The values of the TMA, mbarriers, wgmma and clusters. Captured code brings its own stall counts,
// so those of the instructions around a probe's subject are taken off its time.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"

namespace gpusim {
namespace {

constexpr double kHopper = 90;
constexpr double kBranchStall = 5;

double taken_branch(const Draft& draft) {
  return kBranchStall + draft["sm.branch_latency"];
}

/// The cycles of a row that repeats one step, without its share of the loop.
double step_cycles(const Draft& draft, std::string_view probe, std::string_view parameters) {
  return draft.row(probe, parameters) - draft.row("mbarrier.fence", "fence=none after=nothing");
}

/// A rate whose unit takes a whole number of tenths of a cycle for so many bytes.
double rounded_rate(double bytes, double rate) {
  return to_decimals(bytes / to_decimals(bytes / rate, 1), 1);
}

/// How long each copy of a burst takes to issue, between its `first` and its `last`.
double burst_pace(const Draft& draft, const std::string& bytes, double first, double last) {
  const auto issued = [&](double copies) {
    return draft.row("tma.burst_issued", fmt::format("kind=2d {} copies={}", bytes, copies));
  };
  return (issued(last) - issued(first)) / (last - first);
}

void measure_tma(Draft& draft) {
  constexpr double kClockRead = 2;
  draft.measure("tma.issue_latency",
                [&] { return burst_pace(draft, "bytes=128", 2, 4) - kClockRead; });
  draft.measure("tma.copy_interval",
                [&] { return std::round(burst_pace(draft, "bytes=128", 32, 48)); });
  // When the 24th large copy issues, those that the TMA has had no time for are in its queue.
  draft.measure("tma.queue", [&] {
    return 24 - draft.row("tma.burst_issued", "kind=2d bytes=8192 copies=24") /
                    burst_pace(draft, "bytes=8192", 16, 24);
  });
  draft.measure("tma.request_interval", [&] {
    return to_decimals(kSector / draft.row("tma.load_by_shape", "kind=2d row_bytes=32"), 1);
  });
  draft.measure("tma.bandwidth",
                [&] { return rounded_rate(kLine, draft.row("tma.load_by_shape", "kind=bulk")); });
  draft.measure("tma.map_latency", [&] {
    const auto first_use = [&](const std::string& prefetch) {
      return draft.row("tma.map_latency", "in=parameters use=first " + prefetch);
    };
    return first_use("prefetch=0") - first_use("prefetch=1");
  });
}

void measure_fences(Draft& draft) {
  // A proxy fence for all spaces is the flush of a cluster's fence, without what follows it.
  draft.measure("sm.fence_tail", [&] {
    const auto alone = [&](const std::string& fence) {
      return draft.row("mbarrier.fence", "after=nothing fence=" + fence);
    };
    return to_decimals(alone("cluster") - alone("proxy_async"), -1);
  });
  draft.measure("tma.fence_latency", [&] {
    const auto after_store = [&](const std::string& fence) {
      return draft.row("mbarrier.fence", "after=shared_store warps=1 fence=" + fence);
    };
    return after_store("proxy_async_shared") - after_store("none");
  });
}

void measure_mbarriers(Draft& draft) {
  draft.measure("mbarrier.interval",
                [&] { return draft.row("mbarrier.interval", "operation=arrive warps=8"); });
  draft.measure("mbarrier.latency", [&] {
    return step_cycles(draft, "mbarrier.interval", "operation=wait warps=1") - kBranchStall;
  });
  draft.measure("mbarrier.wake_latency", [&] {
    constexpr double kBeforeArrival = 2;
    return draft.row("mbarrier.wake_up", "after=2000") - kBeforeArrival - taken_branch(draft);
  });
}

void measure_wgmma(Draft& draft) {
  const auto interval = [&](const std::string& product) {
    return draft.row("wgmma.interval", "input=bf16 swizzle=128 warpgroups=3 " + product);
  };
  // A tensor core's 16 rows by 256 columns by 16, in units of 1,024.
  constexpr double kPassesOfWidest = 64;
  draft.measure("wgmma.interval",
                [&] { return to_decimals(interval("n=256 a=shared") / kPassesOfWidest, 1); });
  draft.measure("wgmma.least_cycles", [&] { return interval("n=8 a=registers"); });
  draft.measure("wgmma.shared_bandwidth", [&] {
    constexpr double kOperandBytes = (64 + 8) * kSector;
    return nearest_power_of_two(kOperandBytes / interval("n=8 a=shared"));
  });
  draft.measure("wgmma.queue", [&] {
    return 12 - draft.row("wgmma.burst_issued", "n=256 a=shared products=12") /
                    interval("n=256 a=shared");
  });
  draft.measure("wgmma.alu_slowdown", [&] {
    return to_decimals(draft.row("overlap.rate", "of=fmnmx beside=nothing") /
                           draft.row("overlap.rate", "of=fmnmx beside=n128_shared"),
                       1);
  });
  draft.measure("wgmma.sync_latency",
                [&] { return step_cycles(draft, "wgmma.idle", "operation=fence"); });
  draft.measure("wgmma.resize_latency",
                [&] { return draft.row("wgmma.setmaxnreg", "change=take") - timer_cycles(draft); });
  // Products of zeros take too little power for anything but their presence to lower the clock.
  draft.measure("sm.tensor_clock.drop", [&] {
    const double loaded = draft.row("tensor_clock.sustained", "data=zeros after_us=1600");
    return std::max(0.0, to_decimals(1 - loaded * kMegahertz / draft["sm.clock"], 2));
  });
}

void measure_clusters(Draft& draft) {
  draft.measure("cluster.latency", [&] {
    const double extra =
        draft.row("mbarrier.signal", "to=block") - draft.row("mbarrier.signal", "to=warp");
    return 2 * std::round(extra / 2);
  });
  draft.measure("cluster.bandwidth", [&] {
    return rounded_rate(kSector, draft.row("dsmem.bandwidth", "by=store size=2 movers=1"));
  });
  draft.measure("cluster.switch_bandwidth", [&] {
    constexpr double kSenders = 16;
    return to_decimals(kSenders * draft.row("dsmem.bandwidth", "by=store size=16 clusters=1"), -1);
  });
  // Any one size is too noisy.
  draft.measure("cluster.start_latency", [&] {
    const auto turnover = [&](const char* size) { return draft.row("clusters.turnover", size); };
    const double mean =
        (turnover("size=2") + turnover("size=4") + turnover("size=8") + turnover("size=16")) / 4;
    return to_decimals(mean - turnover("size=0"), -1);
  });
  draft.measure("cluster.max_blocks", [&] {
    return draft.row("clusters.resident", "size=1 blocks_per_sm=16") / draft.row("device.sms");
  });
  draft.measure("cluster.lone_sms", [&] {
    double sms = 0;
    for (const ProbeRows::Row& gpc : draft.rows().all("device.gpc_sms")) {
      sms += gpc.value <= 2 ? gpc.value : 0;
    }
    return sms;
  });
}

void fit_tma_latencies(Draft& draft) {
  const std::string tensor =
      "kernel copies shared 1KiB\n"
      "map lines 0x10000000 bytes 2 sizes 64,65536 box 64,1\n";
  constexpr double kAroundLoad = 15;  // The stall counts of the instructions that set up a copy.
  fit_key(draft, "tma.latency", {1, 512}, one_sm(draft),
          each_step(tensor + "mbarrier.init 512 count 1\n"
                             "repeat {0}\n"
                             "  mbarrier.arrive 512 expect 128\n"
                             "  tma.load lines at 0, 288*(i % 128) to 0 mbarrier 512\n"
                             "  mbarrier.wait 512 phase i\n"
                             "end",
                    128),
          [&] {
            return draft.row("tma.chained_load_over_sms", "percentile=50") - kAroundLoad -
                   taken_branch(draft);
          });
  fit_key(
      draft, "tma.store_latency", {0, 512}, one_sm(draft),
      each_step(tensor + "repeat {0}\n"
                         "  tma.store lines at 0, 288*(i % 128) from 0\n"
                         "  commit\n"
                         "  wait 0\n"
                         "end",
                128),
      [&] { return draft.row("tma.store_latency", "kind=2d bytes=128") - timer_cycles(draft); });
}

void fit_wgmma_latency(Draft& draft) {
  constexpr double kBeforeProducts = 5;
  fit_key(draft, "wgmma.latency", {1, 512}, one_sm(draft),
          each_step("kernel products block 128 shared 64KiB\n"
                    "repeat {0}\n"
                    "  WARPGROUP.ARRIVE\n"
                    "  wgmma m64n256k16 bf16 a 32*i b 32KiB + 32*i repeat 4\n"
                    "  wgmma.commit\n"
                    "  wgmma.wait 0\n"
                    "end",
                    16),
          [&] {
            return draft.row("wgmma.group_latency", "n=256 a=shared products=4") - kBeforeProducts -
                   taken_branch(draft);
          });
}

void fit_cluster_latencies(Draft& draft) {
  Config pair = draft.config();
  pair.set("sm.count", "2");
  pair.set("crossbar.clusters", "1");
  // The probe makes each address from the word before, by a logic operation and a multiplication.
  fit_key(draft, "cluster.load_latency", {0, 512}, pair,
          each_step("kernel chase cluster 2 shared 1KiB\n"
                    "load shared 0 peer 1 lanes 0 repeat {0} dependent\n"
                    "cluster.sync",
                    16),
          [&] {
            return draft.row("dsmem.latency", "size=2 rank=1") - draft["units.integer.latency"] -
                   draft["units.multiply.latency"];
          });
  // Three warpgroups, as most kernels in clusters have. Two branches follow each wait.
  fit_key(draft, "cluster.barrier_latency", {0, 512}, pair,
          each_step("kernel meet cluster 2 block 384\nrepeat {0}\ncluster.sync\nend", 16), [&] {
            return step_cycles(draft, "clusters.barrier", "size=2 warps=12 order=relaxed") -
                   taken_branch(draft) - kBranchStall;
          });
}

}  // namespace

void derive_hopper_values(Draft& draft) {
  if (draft["sm.architecture"] != kHopper) {
    // No other architecture is known to lower its clock under tensor load, or to have lone SMs.
    for (const std::string_view key :
         {"sm.tensor_clock.drop", "sm.tensor_clock.load_drop", "cluster.lone_sms"}) {
      draft.derive(key, Setting::Source::Estimated, [] { return 0; });
    }
    return;
  }
  const auto has = [&](std::string_view probe) { return draft.rows().has(probe); };
  if (!has("tma.load_latency") && !has("wgmma.interval") && !has("clusters.resident")) {
    return;
  }
  measure_tma(draft);
  measure_fences(draft);
  measure_mbarriers(draft);
  measure_wgmma(draft);
  measure_clusters(draft);
  fit_tma_latencies(draft);
  fit_wgmma_latency(draft);
  fit_cluster_latencies(draft);
}

}  // namespace gpusim
