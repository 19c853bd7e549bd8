#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "compare/changes.hpp"
#include "compare/sides.hpp"
#include "render/figures.hpp"
#include "render/program_screen.hpp"
#include "render/program_time.hpp"
#include "render/wording.hpp"
#include "rules/sectors.hpp"
#include "scenario/output.hpp"
#include "stats/metrics.hpp"

namespace gpusim {
namespace {

using namespace what_if;

using Align = Table::Align;

/// With more kernels than this, only the one that moved most gets its details.
constexpr std::size_t kMostInDetail = 3;
/// A percentage that moves by fewer points is not worth a row.
constexpr double kLeastPoints = 3;

/// A blank line and the table; nothing if it has no rows.
std::string section(const Table& table, const Style& style) {
  return table.empty() ? "" : "\n" + table.render(style, kWidth);
}

Table side_by_side(std::string heading) {
  return Table({{std::move(heading), Align::Shrink}, {"A"}, {"B"}, {"Change"}});
}

void add_percentage(Table& table, std::string label, Both<double> percents) {
  table.add_row({std::move(label), format_percent(percents[0]), format_percent(percents[1]),
                 fmt::format("{:+.0f} points", percents[1] - percents[0])});
}

Table launch_table(const Both<LaunchGroup>& sides) {
  Table table({{"Launch", Align::Left}, {"A"}, {"B"}});
  const auto add = [&](std::string label, const auto& describe) {
    if (describe(sides[0]) != describe(sides[1])) {
      table.add_row({std::move(label), describe(sides[0]), describe(sides[1])});
    }
  };
  add("blocks", [](const LaunchGroup& side) { return format_shape(side.first.grid); });
  add("threads a block", [](const LaunchGroup& side) { return format_shape(side.first.block); });
  add("registers a thread",
      [](const LaunchGroup& side) { return with_thousands(side.first.registers_per_thread); });
  add("shared bytes a block",
      [](const LaunchGroup& side) { return with_thousands(side.first.shared_bytes); });
  add("warps an SM, limited by", [](const LaunchGroup& side) {
    return fmt::format("{}, {}", side.occupancy.warps_per_sm, side.occupancy.limit);
  });
  return table;
}

/// A row of the table of work and traffic: the sum of some metrics.
struct Traffic {
  std::string_view label;
  std::vector<std::string_view> keys;
  unsigned bytes_each = 0;  ///< 0 for a plain count.
};

Table traffic_table(const Both<WorkloadTotals>& totals) {
  static const std::vector<Traffic> rows = {
      {"warp instructions", {"instructions"}},
      {"register bank conflicts", {"register.conflicts"}},
      {"shared wavefronts",
       {"shared.load.wavefronts", "shared.store.wavefronts", "shared.atomic.wavefronts",
        "shared.copy.wavefronts"}},
      {"constant wavefronts", {"constant.wavefronts"}},
      {"global load sectors", {"global.load.sectors"}},
      {"global store sectors", {"global.store.sectors"}},
      {"global atomic sectors", {"global.atomic.sectors"}},
      {"local sectors", {"local.load.sectors", "local.store.sectors"}},
      {"texture sectors", {"texture.sectors"}},
      {"read from L2", {"l2.read.sectors"}, kSectorBytes},
      {"inherited in L2", {"l2.inherited.read_bytes"}, 1},
      {"written to L2", {"l2.write.sectors", "l2.atomic.sectors"}, kSectorBytes},
      {"read from DRAM", {"dram.read.bytes"}, 1},
      {"written to DRAM", {"dram.write.bytes"}, 1},
      {"cycles for an L1 miss", {"l1.miss_latency"}},
  };
  Table table = side_by_side("Work and traffic");
  for (const Traffic& row : rows) {
    if (const auto [a, b] = both_of(totals, row.keys); differs(a, b)) {
      const auto format = [&row](double sum) {
        return row.bytes_each == 0 ? format_count(sum) : format_bytes(sum * row.bytes_each);
      };
      table.add_row({std::string(row.label), format(a), format(b), format_change(a, b)});
    }
  }
  for (const auto& [label, key] : {std::pair{"L1 hit rate", "global.load.l1_hit_rate"},
                                   std::pair{"L2 hit rate", "l2.read.hit_rate"},
                                   std::pair{"DRAM row hit rate", "dram.row_hit_rate"},
                                   std::pair{"achieved occupancy", "occupancy.achieved"}}) {
    if (const Both<double> rates = both_of(totals, {key});
        std::abs(rates[1] - rates[0]) >= kLeastPoints) {
      add_percentage(table, label, rates);
    }
  }
  return table;
}

/// The busiest resources among those whose use moved.
Table use_table(const Both<WorkloadTotals>& totals, std::size_t rows) {
  std::vector<std::pair<std::string_view, Both<double>>> uses;
  for (const Resource resource : enum_values<Resource>()) {
    const Both<double> use = both_of(totals, {name_of(resource).key});
    if (std::abs(use[1] - use[0]) >= kLeastPoints) {
      uses.emplace_back(name_of(resource).label, use);
    }
  }
  std::ranges::stable_sort(uses, std::greater(),
                           [](const auto& use) { return std::ranges::max(use.second); });
  uses.resize(std::min(rows, uses.size()));
  Table table = side_by_side("Use of peak");
  for (const auto& [label, use] : uses) {
    add_percentage(table, std::string(label), use);
  }
  return table;
}

/// The first `rows` of a list that is sorted by change, as far as they matter.
template <typename Item>
std::span<const Item> largest(const std::vector<Item>& items, const KernelComparison& kernel,
                              std::size_t rows) {
  const double least = kLeastShare / 2 *
                       std::max(kernel.sides[0].totals.metrics["time_us"],
                                kernel.sides[1].totals.metrics["time_us"]);
  const auto end = std::ranges::find_if(
      items, [least](const Item& item) { return std::abs(item.change_us()) <= least; });
  return std::span(items).first(std::min<std::size_t>(rows, end - items.begin()));
}

Table part_table(const KernelComparison& kernel, std::size_t rows) {
  Table table = side_by_side("Time, by what warps did");
  for (const TimePart& part : largest(kernel.parts, kernel, rows)) {
    table.add_row({std::string(part.label), format_time(part.time_us[0]),
                   format_time(part.time_us[1]), format_time_change(part.change_us())});
  }
  return table;
}

Table site_table(const KernelComparison& kernel, std::size_t rows) {
  Table table(
      {{"Time, by instruction", Align::Shrink}, {"A"}, {"B"}, {"Change"}, {"", Align::Left}});
  for (const SitePair& pair : largest(kernel.sites, kernel, rows)) {
    table.add_row({describe_site(pair), pair.a ? format_time(pair.a->time_us) : "-",
                   pair.b ? format_time(pair.b->time_us) : "-",
                   format_time_change(pair.change_us()), cause_at(pair)});
  }
  return table;
}

std::string name_of_kernel(const LaunchGroup& launches) {
  return printable(short_kernel_name(launches.first.name));
}

std::string names_of(const KernelComparison& kernel) {
  const std::string a = name_of_kernel(kernel.sides[0]);
  const std::string b = name_of_kernel(kernel.sides[1]);
  return a == b ? a : a + " > " + b;
}

std::string describe_speed_of(const Both<WorkloadTotals>& totals) {
  return either_is_incomplete(totals) ? kWhyTimeIsUnknown
                                      : describe_speed(both_of(totals, {"time_us"}));
}

std::string time_of_launches(const LaunchGroup& launches) {
  return time_or_unknown(launches.totals.metrics["time_us"], is_incomplete(launches.totals));
}

std::string kernel_details(const KernelComparison& kernel, const TerminalOptions& options) {
  const Style& style = options.style;
  const Both<WorkloadTotals> totals = {kernel.sides[0].totals, kernel.sides[1].totals};
  const std::size_t launches = kernel.sides[0].numbers.size();
  const std::string repeats =
      launches > 1 ? ", " + with_thousands(launches) + " launches added up" : "";
  std::string text = "\n" + style.heading(names_of(kernel) + repeats, kWidth);
  if (kernel.paired_by == PairedBy::Position) {
    text += entry("Paired", "by position, since neither name is on the other side");
  }
  const Both<double> times_us = both_of(totals, {"time_us"});
  text += entry("Time", describe_speed_of(totals));
  text += entry("Bottleneck", describe_bottlenecks(totals));
  if (either_is_incomplete(totals)) {
    return text + section(launch_table(kernel.sides), style) +
           section(traffic_table(totals), style);
  }
  if (differs(times_us[0], times_us[1])) {
    text += entry("Why", describe_causes(kernel));
  }
  std::string tables;
  for (const Table& table :
       {launch_table(kernel.sides), traffic_table(totals), use_table(totals, options.rows),
        part_table(kernel, options.rows), site_table(kernel, options.rows)}) {
    tables += section(table, style);
  }
  return text + (tables.empty() ? "\nNothing of note moved.\n" : tables);
}

std::string config_table(const std::vector<ConfigDifference>& differences,
                         const TerminalOptions& options) {
  const std::size_t shown = std::min(differences.size(), 2 * options.rows);
  Table table({{"Config", Align::Shrink}, {"A"}, {"B"}});
  for (const ConfigDifference& difference : std::span(differences).first(shown)) {
    table.add_row({difference.key, difference.values[0], difference.values[1]});
  }
  return section(table, options.style) +
         (shown == differences.size() ? ""
                                      : fmt::format("and {} more; --top or --json lists them\n",
                                                    differences.size() - shown));
}

/// "4, 8, 12 and 2 more".
std::string describe_numbers(const std::vector<std::uint64_t>& numbers) {
  constexpr std::size_t kMostListed = 3;
  const std::size_t listed = std::min(numbers.size(), kMostListed);
  return fmt::format("{}", fmt::join(std::span(numbers).first(listed), ", ")) +
         (listed < numbers.size() ? fmt::format(" and {} more", numbers.size() - listed) : "");
}

bool both_have_kernels(const RunComparison& comparison) {
  return std::ranges::none_of(comparison.scenarios,
                              [](const Scenario& side) { return side.trace.kernels().empty(); });
}

bool has_overlapping_kernels(const ProgramResult& program) {
  return kernel_time_counted_again(program) > 0;
}

std::string all_kernels(const RunComparison& comparison, const TerminalOptions& options) {
  constexpr std::size_t kLeastRows = 20;
  const std::size_t rows = std::max(options.rows, kLeastRows);
  const Style& style = options.style;
  Table paired({{"Paired", Align::Shrink}, {"Launches"}, {"A"}, {"B"}, {"Change"}});
  for (const KernelComparison& kernel :
       std::span(comparison.kernels).first(std::min(rows, comparison.kernels.size()))) {
    const Both<WorkloadTotals> totals = {kernel.sides[0].totals, kernel.sides[1].totals};
    const auto [a, b] = both_of(totals, {"time_us"});
    paired.add_row({names_of(kernel), with_thousands(kernel.sides[0].numbers.size()),
                    time_of_launches(kernel.sides[0]), time_of_launches(kernel.sides[1]),
                    either_is_incomplete(totals) ? "" : format_change(a, b)});
  }
  Table unpaired(
      {{"Could not be paired", Align::Shrink}, {"Only in"}, {"Launch", Align::Left}, {"Time"}});
  for (const auto& [side, launches] : comparison.unpaired) {
    unpaired.add_row({name_of_kernel(launches), std::string(kSideNames[side]),
                      describe_numbers(launches.numbers), time_of_launches(launches)});
  }
  std::string text = "\n" + style.heading("All kernels, without copies", kWidth);
  if (both_have_kernels(comparison)) {
    text += entry("Time", describe_speed_of(comparison.totals));
  }
  if (std::ranges::any_of(comparison.programs, has_overlapping_kernels)) {
    text += entry("Note",
                  "Kernels overlap. That time is the time in which any of them runs; a kernel's "
                  "own time is the sum over its launches.");
  }
  text += section(paired, style);
  if (comparison.kernels.size() > rows) {
    text += fmt::format("and {} more that moved less\n", comparison.kernels.size() - rows);
  }
  return text + section(unpaired, style) + section(traffic_table(comparison.totals), style);
}

/// A note that both sides have is said once.
std::string notes_of_both(const Both<std::vector<Note>>& notes, const Style& style) {
  std::string text;
  for (const Note& note : notes[0]) {
    text += note_entry(note, std::ranges::count(notes[1], note) > 0 ? "" : "A: ", style);
  }
  for (const Note& note : notes[1]) {
    text += std::ranges::count(notes[0], note) > 0 ? "" : note_entry(note, "B: ", style);
  }
  return text;
}

/// How much less the steps take together than they would one after another.
double saved_by_overlap(const ProgramResult& program) {
  return time_counted_again(transformed(program.steps, span_of));
}

/// How the programs use the GPU, in the respects in which they differ.
Table overlap_table(const Both<ProgramResult>& programs) {
  const Both<ProgramTime> times = {time_of(programs[0]), time_of(programs[1])};
  Table table = side_by_side("Time with");
  for (const auto& [label, figure] :
       {std::pair{"kernels beside each other", &ProgramTime::kernels_overlap_us},
        std::pair{"kernels beside copies", &ProgramTime::kernels_and_copies_overlap_us},
        std::pair{"copies beside each other", &ProgramTime::copies_overlap_us},
        std::pair{"only launch overhead or gaps", &ProgramTime::exposed_launch_us}}) {
    if (const double a = times[0].*figure, b = times[1].*figure; differs(a, b)) {
      table.add_row({label, a > 0 ? format_time(a) : "-", b > 0 ? format_time(b) : "-",
                     format_time_change(b - a)});
    }
  }
  return table;
}

/// A row for each kind of step, and for gaps and overlap, so that the changes add up.
Table step_table(const Both<ProgramResult>& programs) {
  std::map<std::string, Both<double>> times_us;
  for (unsigned side = 0; side < 2; ++side) {
    for (const StepTotals& kind : totals_by_kind(programs[side])) {
      times_us[kind.label][side] = kind.sum_us;
    }
  }
  Table table = side_by_side("Steps, added up");
  const auto add = [&table](const std::string& label, double a, double b, double change) {
    table.add_row({label, a > 0 ? format_time(a) : "-", b > 0 ? format_time(b) : "-",
                   change == 0 ? "same" : format_time_change(change)});
  };
  for (const auto& [label, times] : times_us) {
    add(label, times[0], times[1], times[1] - times[0]);
  }
  const Both<double> idle = {time_of(programs[0]).idle_us, time_of(programs[1]).idle_us};
  if (idle[0] > 0 || idle[1] > 0) {
    add("Idle", idle[0], idle[1], idle[1] - idle[0]);
  }
  const Both<double> saved = {saved_by_overlap(programs[0]), saved_by_overlap(programs[1])};
  if (saved[0] > 0 || saved[1] > 0) {
    add("Saved by overlap", saved[0], saved[1], saved[0] - saved[1]);
  }
  return table;
}

/// Nothing where `gpusim run` would show no program: for chosen kernels, or kernels alone.
std::string whole_programs(const RunComparison& comparison, const Style& style) {
  const auto is_partial = [](const Scenario& side) {
    return kernels_of(side).size() < side.trace.kernels().size();
  };
  if (std::ranges::any_of(comparison.scenarios, is_partial) ||
      std::ranges::none_of(comparison.programs, is_more_than_a_kernel)) {
    return "";
  }
  const auto& [a, b] = comparison.programs;
  const std::string heading = "\n" + style.heading("The whole program", kWidth);
  if (misses_work(a) || misses_work(b)) {
    return heading + entry("Time", kWhyTimeIsUnknown);
  }
  return heading + entry("Time", describe_speed({a.time_us, b.time_us})) +
         notes_of_both({a.notes, b.notes}, style) +
         section(step_table(comparison.programs), style) +
         section(overlap_table(comparison.programs), style);
}

}  // namespace

std::string comparison_as_text(const RunComparison& comparison, const TerminalOptions& options) {
  std::string text;
  for (unsigned side = 0; side < 2; ++side) {
    const Scenario& scenario = comparison.scenarios[side];
    text +=
        entry(kSideNames[side], describe_selection(scenario) + " on " + describe(scenario.config));
  }
  const auto& [a, b] = comparison.scenarios;
  text += entry("Caches", a.caches == b.caches ? describe(a.caches)
                                               : fmt::format("{} in A, but {} in B",
                                                             name_of(a.caches), name_of(b.caches)));
  const std::string state_of_a = starting_state_entry(a);
  text += state_of_a.empty() ? starting_state_entry(b) : state_of_a;
  text += notes_of_both(comparison.warnings, options.style);
  text += config_table(comparison.config_differences, options);

  const std::size_t count = comparison.kernels.size();
  const std::size_t detailed = options.each_kernel || count <= kMostInDetail ? count : 1;
  for (const KernelComparison& kernel : std::span(comparison.kernels).first(detailed)) {
    text += kernel_details(kernel, options);
  }
  if (count > 1 || !comparison.unpaired.empty() ||
      std::ranges::any_of(comparison.programs, has_overlapping_kernels)) {
    text += all_kernels(comparison, options);
  }
  text += whole_programs(comparison, options.style);
  if (detailed < count) {
    text += a.caches == Caches::Cold
                ? "\nFor another kernel's details, add --kernel NAME; for all, --each.\n"
                : "\nFor every kernel's details, add --each. --kernel NAME runs one without the "
                  "rest.\n";
  }
  if (!comparison.unpaired.empty() && both_have_kernels(comparison)) {
    text += "\nTo pair two kernels yourself, add --kernel NAME --kernel-b NAME.\n";
  }
  return text;
}

}  // namespace gpusim
