#include <algorithm>
#include <cmath>
#include <map>

#include "base/lists.hpp"
#include "compare/sides.hpp"
#include "render/program_estimates.hpp"
#include "rules/occupancy.hpp"
#include "scenario/scenario.hpp"
#include "sites/sites.hpp"
#include "stats/metrics.hpp"

namespace gpusim {
namespace {

using namespace what_if;

/// A kernel's time without the launch overhead.
double running_time_us(const Metrics& kernel) {
  const double cycles = kernel["cycles"];
  return cycles > 0 ? kernel["time_us"] * kernel["active_cycles"] / cycles : 0;
}

/// The figures of one kernel on one side, added up launch by launch.
struct KernelAccumulator {
  LaunchGroup launches;
  RunningTotals sum;
  std::vector<CodeSite> sites;
  EnumArray<Stall, Figure> stall_us{};

  void add(const KernelResult& result) {
    if (launches.numbers.empty()) {
      launches.first = result.kernel;
      launches.occupancy = result.occupancy;
    }
    launches.numbers.push_back(result.kernel.number);
    sum.add(result);
    const double running_us = running_time_us(result.metrics);
    const Figure running = scaled_to(figure_of(result.metrics, "active_cycles"), running_us);
    for (const Stall stall : enum_values<Stall>()) {
      stall_us[stall] += running * figure_of(result.metrics, name_of(stall).key) / Figure{100};
    }
    const double warp_cycles = result.metrics["warp_cycles"];
    for (const InstructionResult& instruction : result.instructions) {
      sites.push_back(site_of(instruction, warp_cycles > 0 ? running_us / warp_cycles : 0));
      sites.back().space.clear();  // A generic access is one site, whichever spaces it reaches.
    }
    sites = sum_by_site(sites);
  }

  LaunchGroup finish() {
    launches.totals = sum.totals();
    return launches;
  }
};

/// The pairs of launches that have the same two names.
struct KernelGroup {
  PairedBy paired_by = PairedBy::Nothing;
  Both<KernelAccumulator> sides;
};

struct Grouping {
  std::vector<KernelGroup> groups;
  /// From a launch's place on its side, as in LaunchPair, to the index of its group.
  Both<std::map<std::optional<std::size_t>, std::size_t>> group_of_launch;
};

/// Throws InputError if a block does not fit, so that one side is not simulated in full before
/// the other is refused.
std::vector<KernelInfo> launches_of(const Scenario& scenario) {
  const GpuConfig gpu = scenario.config.gpu();
  std::vector<KernelInfo> launches;
  for (const std::size_t place : kernels_of(scenario)) {
    find_occupancy(launches.emplace_back(scenario.trace.kernels().at(place)), gpu);
  }
  return launches;
}

Grouping group_launches(const Both<std::vector<KernelInfo>>& launches) {
  Grouping grouping;
  std::map<Both<std::optional<std::string>>, std::size_t> groups_by_names;
  const auto name = [&launches](unsigned side, std::optional<std::size_t> place) {
    return place ? std::optional(launches[side][*place].name) : std::nullopt;
  };
  for (const auto& [a, b, paired_by] : pair_launches(launches[0], launches[1])) {
    const auto [entry, is_new] =
        groups_by_names.try_emplace({name(0, a), name(1, b)}, grouping.groups.size());
    if (is_new) {
      grouping.groups.push_back({paired_by});
    }
    grouping.group_of_launch[0][a] = grouping.group_of_launch[1][b] = entry->second;
  }
  return grouping;
}

std::vector<ConfigDifference> differences_between(const Config& a, const Config& b) {
  constexpr std::array<std::string_view, 10> kMainKeys = {
      "sm.count",   "sm.clock",   "load_store.coalescing", "shared.banks",
      "l1.enabled", "l2.enabled", "dram.channels",         "dram.clock",
      "l2.size",    "l1.size"};
  const Both<std::vector<Setting>> settings = {a.settings(), b.settings()};
  std::multimap<int, ConfigDifference> by_rank;
  for (std::size_t place = 0; place < settings[0].size(); ++place) {
    const Setting& in_a = settings[0][place];
    const Setting& in_b = settings[1][place];
    if (in_a.value != in_b.value) {
      const bool is_users =
          in_a.source == Setting::Source::User || in_b.source == Setting::Source::User;
      const int rank = std::ranges::count(kMainKeys, in_a.key) > 0 ? 1 : 2;
      by_rank.insert({is_users ? 0 : rank, {in_a.key, {in_a.value, in_b.value}}});
    }
  }
  return transformed(by_rank, [](const auto& entry) { return entry.second; });
}

KernelComparison compare_kernel(KernelGroup& group) {
  auto& [a, b] = group.sides;
  KernelComparison kernel{.paired_by = group.paired_by,
                          .sides = {a.finish(), b.finish()},
                          .sites = pair_sites(a.sites, b.sites)};
  const Figure speedup = speedup_of(kernel.sides[0].totals, kernel.sides[1].totals);
  kernel.speedup = speedup.value;
  kernel.speedup_interval = speedup.interval;
  if (std::isnan(kernel.speedup)) {
    return kernel;
  }
  const auto overhead_us = [&kernel](unsigned side) {
    const Metrics& metrics = kernel.sides[side].totals.metrics;
    return metrics["time_us"] - running_time_us(metrics);
  };
  kernel.parts.push_back({"launch_overhead", "launch overhead", {overhead_us(0), overhead_us(1)}});
  for (const Stall stall : enum_values<Stall>()) {
    const Figure& in_a = a.stall_us[stall];
    const Figure& in_b = b.stall_us[stall];
    kernel.parts.push_back({name_of(stall).key,
                            name_of(stall).label,
                            {in_a.value, in_b.value},
                            {in_a.interval, in_b.interval}});
  }
  sort_by_change(kernel.parts);
  return kernel;
}

}  // namespace

RunComparison compare_runs(const Scenario& a, const Scenario& b, const CompareOptions& options) {
  RunComparison comparison{{a, b}, differences_between(a.config, b.config)};
  Both<std::vector<KernelInfo>> launches;
  for (unsigned side = 0; side < 2; ++side) {
    const Scenario& scenario = comparison.scenarios[side];
    launches[side] = naming_the_side(side, [&] { return launches_of(scenario); });
    keep_warnings(scenario.trace.notes(), comparison.warnings[side]);
  }

  Grouping grouping = group_launches(launches);
  Both<RunningTotals> wholes;
  Both<std::size_t> finished{};
  std::vector<BatchOutcome> outcomes = simulate_batch(
      {simulation_of(a), simulation_of(b)}, {options.threads, options.on_progress},
      [&](std::size_t side, const KernelResult& result) {
        grouping.groups[grouping.group_of_launch[side][finished[side]++]].sides[side].add(result);
        wholes[side].add(result);
        keep_warnings(result.notes, comparison.warnings[side]);
      });
  for (unsigned side = 0; side < 2; ++side) {
    if (outcomes[side].error) {
      naming_the_side(side, [&] { std::rethrow_exception(outcomes[side].error); });
    }
    comparison.totals[side] = wholes[side].totals(outcomes[side].program);
    comparison.programs[side] = std::move(outcomes[side].program);
  }
  for (KernelGroup& group : grouping.groups) {
    if (group.paired_by == PairedBy::Nothing) {
      const unsigned side = group.sides[0].launches.numbers.empty() ? 1 : 0;
      comparison.unpaired.push_back({side, group.sides[side].finish()});
    } else {
      comparison.kernels.push_back(compare_kernel(group));
    }
  }
  sort_by_change(comparison.kernels);
  const Figure of_kernels = speedup_of(comparison.totals[0], comparison.totals[1]);
  comparison.speedup = of_kernels.value;
  comparison.speedup_interval = of_kernels.interval;
  const Figure of_programs =
      speedup_of(duration_of(comparison.programs[0]), duration_of(comparison.programs[1]));
  comparison.program_speedup = of_programs.value;
  comparison.program_speedup_interval = of_programs.interval;
  return comparison;
}

}  // namespace gpusim
