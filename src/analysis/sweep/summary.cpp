#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/sweep.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "render/wording.hpp"

namespace gpusim::sweep {
namespace {

using Cells = std::vector<std::string>;
using Columns = std::vector<Table::Column>;

constexpr std::size_t kLongestName = 18;

Columns figure_columns() {
  return {{"Cycles"}, {"Time"}, {"Speed-up"}, {"DRAM"}, {"Bottleneck", Table::Align::Left}};
}

Cells figure_cells(const Results& results, std::size_t workload, std::size_t point) {
  const Outcome& outcome = results.at(workload, point);
  if (outcome.status != Status::Done) {
    return {"", "", "", "", to_upper(name_of(outcome.status))};
  }
  const Metrics& metrics = outcome.totals.metrics;
  return {outcome.complete ? format_count(metrics["cycles"]) : kUnknownTime,
          time_or_unknown(outcome.time_us, !outcome.complete),
          results.plan().axes.empty() ? "" : format_speedup(results.speedup(workload, point)),
          format_bytes(metrics["dram.read.bytes"] + metrics["dram.write.bytes"]),
          outcome.totals.bottleneck.empty() ? "INCOMPLETE" : outcome.totals.bottleneck};
}

Table table_of_workloads(const Results& results) {
  Columns columns = figure_columns();
  columns.insert(columns.begin(), {"Trace", Table::Align::Shrink});
  Table table(columns);
  for (std::size_t workload = 0; workload < results.plan().workloads.size(); ++workload) {
    Cells cells = figure_cells(results, workload, 0);
    cells.insert(cells.begin(), results.plan().workloads[workload].name);
    table.add_row(cells);
  }
  return table;
}

/// A row for each point: its values, and then whatever `cells_at` gives.
Table table_of_points(const Plan& plan, const Columns& more,
                      const std::function<Cells(std::size_t point)>& cells_at) {
  Columns columns;
  for (const Axis& axis : plan.axes) {
    columns.push_back({axis.name, axis.has_scale() ? Table::Align::Right : Table::Align::Left});
  }
  columns.insert(columns.end(), more.begin(), more.end());
  Table table(columns);
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    Cells cells = cells_at(point);
    for (std::size_t axis = plan.axes.size(); axis-- > 0;) {
      cells.insert(cells.begin(), fit(printable(plan.label(point, axis)), 2 * kLongestName));
    }
    table.add_row(cells);
  }
  return table;
}

Table table_of_speedups(const Results& results) {
  const Plan& plan = results.plan();
  Columns columns;
  for (const Workload& workload : plan.workloads) {
    columns.push_back({fit(workload.name, kLongestName)});
  }
  columns.push_back({"Geomean"});
  return table_of_points(plan, columns, [&](std::size_t point) {
    Cells cells;
    for (std::size_t workload = 0; workload < plan.workloads.size(); ++workload) {
      const Outcome& outcome = results.at(workload, point);
      const std::string speedup =
          outcome.complete ? format_speedup(results.speedup(workload, point)) : "INCOMPLETE";
      cells.push_back(outcome.status == Status::Failed ? "FAILED" : speedup);
    }
    cells.push_back(format_speedup(results.mean_speedup(point)));
    return cells;
  });
}

Cells extremes_at(const Results& results, std::size_t point) {
  const std::vector<Workload>& workloads = results.plan().workloads;
  std::vector<std::pair<double, std::string>> speedups;
  for (std::size_t workload = 0; workload < workloads.size(); ++workload) {
    if (const std::optional<double> speedup = results.speedup(workload, point)) {
      speedups.emplace_back(*speedup, workloads[workload].name);
    }
  }
  Cells cells{format_speedup(results.mean_speedup(point))};
  if (!speedups.empty() && point != results.plan().baseline) {
    for (const auto& [speedup, name] : {std::ranges::min(speedups), std::ranges::max(speedups)}) {
      cells.push_back(format_speedup(speedup) + " " + fit(name, kLongestName));
    }
  }
  return cells;
}

Table table_of(const Results& results) {
  const Plan& plan = results.plan();
  if (plan.axes.empty()) {
    return table_of_workloads(results);
  }
  if (plan.workloads.size() == 1) {
    return table_of_points(plan, figure_columns(),
                           [&](std::size_t point) { return figure_cells(results, 0, point); });
  }
  Table each = table_of_speedups(results);
  if (width_of(split(each.render(), '\n').front()) <= kScreenWidth) {
    return each;
  }
  return table_of_points(plan,
                         {{"Geomean"}, {"Least", Table::Align::Left}, {"Most", Table::Align::Left}},
                         [&](std::size_t point) { return extremes_at(results, point); });
}

std::string list_of_moves(const Results& results, const Style& style) {
  constexpr std::size_t kMostListed = 12;
  const std::vector<BottleneckMove> moves = results.bottleneck_moves();
  std::string text = moves.empty() ? "" : "\n" + style.strong("The bottleneck moves") + "\n";
  for (std::size_t place = 0; place < std::min(moves.size(), kMostListed); ++place) {
    text += wrap("- ", results.describe_move(moves[place]));
  }
  if (moves.size() > kMostListed) {
    text += fmt::format("- and {} more, in --html and --json\n", moves.size() - kMostListed);
  }
  return text;
}

}  // namespace

std::string summary_of(const Results& results, const Style& style) {
  const Plan& plan = results.plan();
  std::string text = style.heading(
      fmt::format("{} ({}, {})", printable(plan.study.title), count_of(plan.points.size(), "point"),
                  plan.workloads.size() == 1 ? plan.workloads.front().name
                                             : count_of(plan.workloads.size(), "trace")));
  text += wrap(plan.axes.empty() ? "GPU: " : "Speed-up over ", results.describe_baseline());
  if (const std::string presets = results.unvalidated_presets(); !presets.empty()) {
    text += style.alarm(presets) + "\n";
  }
  return text + "\n" + table_of(results).render(style) + list_of_moves(results, style);
}

}  // namespace gpusim::sweep
