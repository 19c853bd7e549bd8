#include "compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "rules/occupancy.hpp"
#include "stats/metrics.hpp"

namespace gpusim::what_if {
namespace {

/// What is gathered of a kernel on one side, launch by launch.
struct Gathering {
  Launches launches;
  Tally tally;
  Sites sites;
  EnumArray<Stall, double> stall_us{};

  void add(const KernelResult& result) {
    if (launches.numbers.empty()) {
      launches.first = result.kernel;
      launches.occupancy = result.occupancy;
    }
    launches.numbers.push_back(result.kernel.number);
    tally.add(result);
    sites.add(result);
    const double running_us = running_time_us(result.metrics);
    for (const Stall stall : enum_values<Stall>()) {
      stall_us[stall] += running_us * result.metrics[name_of(stall).key] / 100;
    }
  }

  Launches finish() {
    launches.totals = tally.totals();
    return launches;
  }
};

/// The pairs of launches that have the same two names.
struct KernelGroup {
  PairedBy paired_by = PairedBy::Nothing;
  Both<Gathering> sides;
};

struct Grouping {
  std::vector<KernelGroup> groups;
  Both<std::vector<std::size_t>> group_of_launch;
};

std::vector<KernelInfo> launches_of(const Subject& subject) {
  std::vector<KernelInfo> launches;
  for (const std::size_t place : subject.kernels()) {
    launches.push_back(subject.simulation.trace.kernels().at(place));
  }
  return launches;
}

Grouping group_launches(const Both<std::vector<KernelInfo>>& launches) {
  Grouping grouping;
  grouping.group_of_launch[0].resize(launches[0].size());
  grouping.group_of_launch[1].resize(launches[1].size());
  std::map<Both<std::optional<std::string>>, std::size_t> groups_by_names;
  for (const LaunchPair& pair : pair_launches(launches[0], launches[1])) {
    const Both<std::optional<std::size_t>> places = {pair.a, pair.b};
    Both<std::optional<std::string>> names;
    for (unsigned side = 0; side < 2; ++side) {
      names[side] = places[side] ? std::optional(launches[side][*places[side]].name) : std::nullopt;
    }
    const auto [entry, is_new] = groups_by_names.emplace(names, grouping.groups.size());
    if (is_new) {
      grouping.groups.push_back({pair.paired_by});
    }
    for (unsigned side = 0; side < 2; ++side) {
      if (places[side]) {
        grouping.group_of_launch[side][*places[side]] = entry->second;
      }
    }
  }
  return grouping;
}

/// One side must not be simulated to its end only for the other to be refused.
void check_blocks_fit(const std::vector<KernelInfo>& launches, const Config& config) {
  const GpuConfig gpu = config.gpu();
  for (const KernelInfo& launch : launches) {
    find_occupancy(launch, gpu);
  }
}

std::vector<ConfigDifference> differences_between(const Config& a, const Config& b) {
  constexpr std::array<std::string_view, 10> kMainKeys = {
      "sm.count",   "sm.clock",   "load_store.coalescing", "shared.banks",
      "l1.enabled", "l2.enabled", "dram.channels",         "dram.clock",
      "l2.size",    "l1.size"};
  const Both<std::vector<Setting>> settings = {a.settings(), b.settings()};
  std::array<std::vector<ConfigDifference>, 3> by_rank;
  for (std::size_t place = 0; place < settings[0].size(); ++place) {
    const Setting& in_a = settings[0][place];
    const Setting& in_b = settings[1][place];
    if (in_a.value != in_b.value) {
      const bool is_users =
          in_a.source == Setting::Source::User || in_b.source == Setting::Source::User;
      const std::size_t rank = std::ranges::count(kMainKeys, in_a.key) > 0 ? 1 : 2;
      by_rank[is_users ? 0 : rank].push_back({in_a.key, {in_a.value, in_b.value}});
    }
  }
  std::vector<ConfigDifference> differences;
  for (const std::vector<ConfigDifference>& some : by_rank) {
    differences.insert(differences.end(), some.begin(), some.end());
  }
  return differences;
}

template <typename Item>
void sort_by_change(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater(),
                           [](const Item& item) { return std::abs(item.change_us()); });
}

KernelComparison compare_kernel(KernelGroup& group) {
  auto& [a, b] = group.sides;
  KernelComparison kernel{.paired_by = group.paired_by,
                          .sides = {a.finish(), b.finish()},
                          .sites = pair_sites(a.sites.list(), b.sites.list())};
  const auto overhead_us = [&kernel](unsigned side) {
    const Metrics& metrics = kernel.sides[side].totals.metrics;
    return metrics["time_us"] - running_time_us(metrics);
  };
  kernel.parts.push_back({"launch_overhead", "launch overhead", {overhead_us(0), overhead_us(1)}});
  for (const Stall stall : enum_values<Stall>()) {
    kernel.parts.push_back(
        {name_of(stall).key, name_of(stall).label, {a.stall_us[stall], b.stall_us[stall]}});
  }
  sort_by_change(kernel.parts);
  return kernel;
}

void add_groups(std::vector<KernelGroup>& groups, Comparison& comparison) {
  for (KernelGroup& group : groups) {
    if (group.paired_by == PairedBy::Nothing) {
      const unsigned side = group.sides[0].launches.numbers.empty() ? 1 : 0;
      comparison.unpaired.push_back({side, group.sides[side].finish()});
    } else {
      comparison.kernels.push_back(compare_kernel(group));
    }
  }
  sort_by_change(comparison.kernels);
}

}  // namespace

double KernelComparison::change_us() const {
  return sides[1].totals.metrics["time_us"] - sides[0].totals.metrics["time_us"];
}

Comparison compare_runs(const Both<Subject>& subjects, const BatchOptions& options) {
  const Both<std::vector<KernelInfo>> launches = {launches_of(subjects[0]),
                                                  launches_of(subjects[1])};
  const std::vector simulations = {subjects[0].simulation, subjects[1].simulation};
  Comparison comparison{subjects,
                        differences_between(simulations[0].config, simulations[1].config)};
  for (unsigned side = 0; side < 2; ++side) {
    naming_the_side(side, [&] { check_blocks_fit(launches[side], simulations[side].config); });
    keep_warnings(simulations[side].trace.notes(), comparison.warnings[side]);
  }

  Grouping grouping = group_launches(launches);
  Both<Tally> wholes;
  Both<std::size_t> finished{};
  std::vector<BatchOutcome> outcomes =
      simulate_batch(simulations, options, [&](std::size_t side, const KernelResult& result) {
        grouping.groups[grouping.group_of_launch[side][finished[side]++]].sides[side].add(result);
        wholes[side].add(result);
        keep_warnings(result.notes, comparison.warnings[side]);
      });
  for (unsigned side = 0; side < 2; ++side) {
    if (outcomes[side].error) {
      naming_the_side(side, [&] { std::rethrow_exception(outcomes[side].error); });
    }
    comparison.totals[side] = wholes[side].totals();
    comparison.programs[side] = std::move(outcomes[side].program);
  }
  add_groups(grouping.groups, comparison);
  return comparison;
}

}  // namespace gpusim::what_if
