// How closely queued kernels, copies and memsets follow each other. The gap in a stream comes from
// the probes that `gpusim calibrate` runs. The other values need the rows of kernels/programs'
// probe as well, and stay as they are without them.

#include <fmt/core.h>

#include <cmath>

#include "calibrate/fitting.hpp"
#include "config/key.hpp"
#include "gpusim/simulate.hpp"

namespace gpusim {
namespace {

constexpr double kTimeStep = 10 * kNanosecond;
constexpr Range kGaps{0, 20 * kMicrosecond, kTimeStep};

double in_time_steps(double picoseconds) {
  return std::round(picoseconds / kTimeStep) * kTimeStep;
}

/// Gives a row that is in microseconds as cycles.
Draft::Rule timed(const Draft& draft, std::string_view probe, const std::string& parameters) {
  return [&draft, probe, parameters] {
    return cycles_in(draft.row(probe, parameters), draft.config());
  };
}

std::string empty_kernel(double blocks, std::string_view kind = "", std::string_view body = "") {
  return fmt::format("kernel empty grid {} block 128 registers 8 {}\nload constant 0x28\n{}exit\n",
                     blocks, kind, body);
}

/// The front end's own limit on the rate must not hide a gap that is being fitted.
Config without_intervals(const Draft& draft) {
  Config config = draft.config();
  config.set("launch.stream.interval", "0ns");
  config.set("launch.graph.interval", "0ns");
  return config;
}

void fit_stream_gap(Draft& draft) {
  fit_key(draft, "launch.stream.gap", kGaps, without_intervals(draft),
          period_of(empty_kernel(draft["sm.count"])),
          [&] { return draft.row("empty_kernel.queued"); });
  // In a stream, the gap is about the front end's work on one kernel's end and the next one's
  // launch.
  draft.derive("launch.stream.interval", Setting::Source::Estimated,
               [&] { return in_time_steps(draft["launch.stream.gap"] / 2); });
}

void derive_other_gaps(Draft& draft) {
  const std::string whole_gpu = fmt::format(" blocks={}", draft["sm.count"]);
  const auto period = [&](const std::string& link) {
    return draft.row("gap.empty_period", "link=" + link + whole_gpu) * kMicrosecond;
  };
  draft.measure("launch.event_gap",
                [&] { return in_time_steps(period("event") - period("stream")); });
  fit_key(draft, "launch.graph.gap", kGaps, without_intervals(draft),
          period_of(empty_kernel(draft["sm.count"]), /*in_graph=*/true),
          timed(draft, "gap.empty_period", "link=graph" + whole_gpu));
}

/// With the trigger first, empty kernels follow each other at the rate of their triggers, and long
/// ones at the rate at which their waits end.
void fit_programmatic_gaps(Draft& draft, bool in_graph) {
  const std::string prefix = in_graph ? "launch.graph." : "launch.stream.";
  const std::string link = in_graph ? "link=graph_programmatic_early" : "link=programmatic_early";
  fit_key(draft, prefix + "trigger_gap", kGaps, without_intervals(draft),
          period_of(empty_kernel(1, "programmatic", "launch_dependents\n"), in_graph),
          timed(draft, "gap.empty_period", link + " blocks=1"));

  // The first store overlaps the spin, and keeps the kernel's first address translation out of the
  // gap. The spin is long enough for the whole chain to be launched during the first kernel.
  const auto spinning = [&](unsigned instructions) {
    const std::string body = fmt::format(
        "launch_dependents\nwait_for_primary\nstore 0x2000 lanes 0\n"
        "compute repeat {} dependent\nstore 0x1000 lanes 0\n",
        instructions);
    return period_of(empty_kernel(1, "programmatic", body), in_graph);
  };
  const Experiment besides_spinning = [once = spinning(4096),
                                       twice = spinning(8192)](const Config& config) {
    return 2 * once(config) - twice(config);
  };
  fit_key(draft, prefix + "wait_gap", kGaps, without_intervals(draft), besides_spinning,
          timed(draft, "gap.end_to_ready", link + " blocks=1 kernel_us=10"));
}

void measure_intervals(Draft& draft) {
  const auto each_kernel = [&](const std::string& launch) {
    return draft.row("chain.launch_interval", "branches=7 launch=" + launch) * kMicrosecond;
  };
  draft.measure("launch.stream.interval", [&] { return in_time_steps(each_kernel("stream") / 2); });
  draft.measure("launch.graph.interval", [&] { return in_time_steps(each_kernel("graph")); });
}

/// Kernels that touch memory follow each other less closely than their accesses explain.
void fit_queued_access(Draft& draft) {
  const auto kernel = [](std::string_view access, std::string_view use) {
    return fmt::format(
        "kernel {0} grid 16 block 256 registers 24\n"
        "load constant 0x28\nS2R\ncompute int repeat 8 dependent\n"
        "{0} 0x10000000 + 16KiB*block + 4KiB*i + 16*thread bytes 16 repeat 4\n{1}exit\n",
        access, use);
  };
  const Draft::Rule each =
      timed(draft, "chain.period", "kernels=write_then_read bytes=262144 shifted=0");
  fit_key(draft, "launch.queued_access_latency", {0, 4000, 10}, draft.config(),
          period_of(kernel("store", "") + kernel("load", "compute repeat 4 dependent\n")),
          [&] { return 2 * each(); });
}

void fit_queued_transfers(Draft& draft) {
  const std::string kernel = empty_kernel(draft["sm.count"]);
  const auto fit = [&](std::string_view key, const Range& range, std::string_view step,
                       unsigned bytes) {
    const std::string line = step == "memset" ? fmt::format("memset 1GiB {}\n", bytes)
                                              : fmt::format("copy d2d 1GiB {} from 2GiB\n", bytes);
    const Experiment time = [trace = trace_of(kernel + line)](const Config& config) {
      return cycles_in(simulate(trace, config, {.threads = 1}, {}).steps.back().time_us, config);
    };
    const Draft::Rule with = timed(draft, "gap.with_step_between",
                                   fmt::format("step={} launch=stream bytes={}", step, bytes));
    const Draft::Rule without =
        timed(draft, "gap.end_to_start",
              fmt::format("link=stream blocks={} kernel_us=10", draft["sm.count"]));
    fit_key(draft, key, range, draft.config(), time, [&] { return with() - without(); });
  };
  fit("copy.memset.queued_latency", kGaps, "memset", 1 << 16);
  fit("copy.on_device.queued_latency", kGaps, "on_device", 1 << 16);
  fit("copy.in_flight", {512 * kKiB, 4 * kMiB, 128 * kKiB}, "on_device", 1 << 24);
}

}  // namespace

void derive_queue_values(Draft& draft) {
  fit_stream_gap(draft);
  if (draft.rows().has("gap.empty_period")) {
    derive_other_gaps(draft);
    fit_programmatic_gaps(draft, /*in_graph=*/false);
    fit_programmatic_gaps(draft, /*in_graph=*/true);
    fit_queued_transfers(draft);
  }
  if (draft.rows().has("chain.period")) {
    measure_intervals(draft);
    fit_queued_access(draft);
  }
}

}  // namespace gpusim
