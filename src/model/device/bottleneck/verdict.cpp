#include "device/bottleneck/verdict.hpp"

#include <fmt/core.h>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "device/bottleneck/reliefs.hpp"
#include "stats/metrics.hpp"
#include "survey/division.hpp"

namespace gpusim {
namespace bottleneck {
namespace {

std::string in_percent(double part) {
  return fmt::format("{:.0f}%", 100 * part);
}

/// Gives the longest of the stalls in the figure and the words of the screen's list of them.
std::string longest_wait(const Evidence& run, std::initializer_list<Stall> stalls) {
  const Stall longest = *std::ranges::max_element(
      stalls, {}, [&run](Stall stall) { return run.totals.stalls[stall]; });
  return fmt::format("warps spend {:.0f}% of their time on one wait: {}",
                     run.result.metrics[name_of(longest).key], name_of(longest).label);
}

/// For a resource that few warps wait long for, though it is far from its peak.
std::optional<std::string> wait_at(Resource resource, const Evidence& run) {
  using enum Stall;
  switch (resource) {
    case Resource::TensorUnit:
      return longest_wait(run, {Wgmma, UnitBusy, Arithmetic});
    case Resource::DataPath:
      return longest_wait(run, {SharedMemory, SharedQueue, GlobalMemory, GlobalQueue});
    case Resource::ConstantPath:
      return longest_wait(run, {Constant});
    case Resource::ClusterNetwork:
      return longest_wait(run, {RemoteShared, Mbarrier, Drain});
    default:
      return std::nullopt;
  }
}

std::string explain_atomics(const Evidence& run) {
  const bool has_l2 = run.gpu.l2.enabled;
  const double busy = has_l2 ? std::max(run.busiest(Resource::L2), run.busiest(Resource::L2Link))
                             : run.busiest(Resource::Dram);
  return fmt::format(
      "Atomics on one address, or on a few, take turns. They keep one of the {} busy for {} of the "
      "time.",
      has_l2 ? count_of(run.gpu.l2.slices, "L2 slice")
             : count_of(run.gpu.dram.channels, "DRAM channel"),
      in_percent(busy));
}

std::string explain(Resource resource, const Evidence& run) {
  constexpr double kEvenLoad = 0.75;
  constexpr double kNearPeak = 0.6;
  const Usage& usage = run.totals.usage[resource];
  const double mean = share(usage.mean(), run.active_cycles());
  const double busiest = run.busiest(resource);
  if (resource == Resource::L2Atomics) {
    return explain_atomics(run);
  }
  if (const std::optional<std::string> wait = wait_at(resource, run); wait && busiest < kNearPeak) {
    return fmt::format("The load is below its peak, but {}.", *wait);
  }
  if (mean >= kEvenLoad * busiest) {
    return fmt::format("At {} of peak while the kernel runs.", in_percent(mean));
  }
  return fmt::format(
      "The load is uneven: the busiest of {} is at {} of peak, and the average at {}.",
      usage.copies, in_percent(busiest), in_percent(mean));
}

/// Idle SMs are worth knowing of, even where no way to cut the work finer is known.
std::string remark_on_idle_sms(const Evidence& run) {
  return 2 * run.blocks() <= run.sms() && records_whole_grid(run.kernel)
             ? fmt::format(" The grid leaves {:.0f} of {:.0f} SMs idle.", run.sms() - run.blocks(),
                           run.sms())
             : "";
}

/// `next` is what holds up the rest, unless that is named as close anyway.
std::string explain_launch_overhead(std::string_view next, const Evidence& run) {
  constexpr double kLargeShare = 0.25;
  const double overhead = 1 - share(run.active_cycles(), static_cast<double>(run.totals.cycles));
  if (overhead < kLargeShare) {
    return fmt::format(
        "Starting and ending the kernel takes only {} of its time, but no one "
        "resource holds up the rest.{}",
        in_percent(overhead), remark_on_idle_sms(run));
  }
  return fmt::format("Starting and ending the kernel takes {} of its time{}.", in_percent(overhead),
                     next.empty() ? "" : fmt::format("; the rest is bound by {}", next));
}

std::string explain(Shortage shortage, std::string_view next, const Evidence& run) {
  using enum Stall;
  const Occupancy& occupancy = run.result.occupancy;
  switch (shortage) {
    case Shortage::LaunchOverhead:
      return explain_launch_overhead(next, run);
    case Shortage::SmallGrid:
      return describe_small_grid(run.kernel, run.gpu);
    case Shortage::Occupancy:
      return fmt::format("An SM holds {}, limited by {}, and more would hide their waits.",
                         count_of(occupancy.warps_per_sm, "warp"), occupancy.limit);
    case Shortage::InstructionCache:
      return fmt::format("Each SM must fetch the code that its cache lacks, and {}.",
                         longest_wait(run, {InstructionFetch}));
    case Shortage::SmLatency:
      return "Warps wait for their own earlier instructions: arithmetic, branches, barriers, and "
             "hits in the L1 or shared memory.";
    case Shortage::ConstantCache:
      return fmt::format("An SM reads more constants than its cache holds, and {}.",
                         longest_wait(run, {Constant}));
    case Shortage::L1Capacity:
      return "Many misses are on lines that the L1 has evicted, and would have kept at twice its "
             "size.";
    case Shortage::StoresInFlight:
      return fmt::format("An SM can have {} under way, and its warps queue behind them.",
                         count_of(run.gpu.l1.stores, "store"));
    case Shortage::MemoryLatency:
      return fmt::format("The memory system has bandwidth to spare, but {}.",
                         longest_wait(run, {GlobalMemory, Texture, Mbarrier, Tma, Drain}));
    case Shortage::L2Capacity:
      break;
  }
  return "Much of the traffic to DRAM is of data that an L2 of twice the size would have kept.";
}

std::string explain(Limit limit, std::string_view next, const Evidence& run) {
  if (const Resource* const resource = std::get_if<Resource>(&limit)) {
    return explain(*resource, run) + remark_on_idle_sms(run);
  }
  const Shortage shortage = std::get<Shortage>(limit);
  const bool is_of_grid = shortage == Shortage::SmallGrid || shortage == Shortage::LaunchOverhead;
  return explain(shortage, next, run) + (is_of_grid ? "" : remark_on_idle_sms(run));
}

}  // namespace
}  // namespace bottleneck

Bottleneck find_bottleneck(const bottleneck::Evidence& run) {
  const std::vector<bottleneck::Estimate> estimates = bottleneck::estimate_reliefs(run);
  const double time_us = microseconds_of(run.totals);
  Bottleneck found{.reliefs = transformed(estimates, [time_us](const bottleneck::Estimate& each) {
                     return Relief{std::string(label_of(each.limit)), each.saved * time_us};
                   })};
  const std::vector<std::string> names = first_and_close(found.reliefs, time_us);
  found.name = names.front();
  found.close.assign(names.begin() + 1, names.end());
  const bool names_next = found.close.empty() && estimates.size() > 1;
  found.explanation = bottleneck::explain(estimates.front().limit,
                                          names_next ? label_of(estimates[1].limit) : "", run);
  found.explanation += found.close.empty() ? "" : " " + describe_close(found.close);
  return found;
}

}  // namespace gpusim
