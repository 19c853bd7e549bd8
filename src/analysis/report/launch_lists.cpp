#include "report/launch_lists.hpp"

#include <fmt/core.h>

#include <map>
#include <string_view>

#include "base/kernel_name.hpp"
#include "base/text.hpp"
#include "render/figures.hpp"
#include "render/wording.hpp"
#include "report/page_cells.hpp"

namespace gpusim {
namespace {

/// The time, the DRAM bytes and the inherited bytes. An unknown time sorts as the shortest.
Json cells_of(const LaunchTotals& totals) {
  return Json::array({totals.incomplete ? cell_of(0, kUnknownTime)
                                        : cell_with_margin(totals.microseconds(), format_time),
                      cell_with_margin(totals.dram_bytes, format_bytes),
                      cell_with_margin(totals.inherited_bytes, format_bytes)});
}

/// `whole_us` is absent if the time of all launches is unknown.
Json name_row(const TotalsByName::Entry& entry, const std::optional<Figure>& whole_us) {
  const auto& [name, totals] = entry;
  return Json::array(
      {printable(short_kernel_name(name)), printable(demangle(name)), totals.launches,
       totals.bottleneck(), cells_of(totals),
       whole_us ? percent_cell(percent_of_time(totals.microseconds(), *whole_us)) : Json()});
}

std::string describe_all(const LaunchTotals& all) {
  const std::string launches = with_thousands(all.launches) + " launches take ";
  if (all.incomplete) {
    return launches + "an unknown time, since some are incomplete.";
  }
  const Figure time = all.microseconds();
  const std::string sum = marked(all.sum_us, format_time);
  return launches + with_margin(time, format_time, kPageStyle) + "." +
         (sum == marked(time, format_time)
              ? ""
              : fmt::format(" They overlap: their times add up to {}. A name's time is that in "
                            "which any of its launches is under way.",
                            sum));
}

}  // namespace

const LaunchTotals& LaunchLists::add(const KernelResult& result, std::size_t panel) {
  const bool has_verdict = result.bottleneck && !is_incomplete(result);
  rows_.push_back({panel, result.kernel.number,
                   has_verdict ? result.bottleneck->name : "no verdict",
                   cells_of(totals_of(result)), Json::array()});
  names_.add(result);
  return totals_.add(result);
}

void LaunchLists::add_program(const ProgramResult& program, const LaunchSchedule& schedule) {
  totals_.add_spans(schedule, names_);
  if (misses_work(program)) {
    return;
  }
  const std::vector<std::size_t> steps = kernel_steps(program);
  const std::vector<Figure> starts = starts_of(program);
  for (std::size_t launch = 0; launch < rows_.size(); ++launch) {
    Json& cells = rows_[launch].schedule_cells;
    cells.push_back(cell_with_margin(starts[steps.at(launch)], format_time));
    if (const std::string overlap = schedule.describe_overlap(launch); !overlap.empty()) {
      const Figure beside = schedule.percent_beside_kernels(launch);
      cells.push_back(cell_of(beside.value, with_range(beside, format_percent)));
      cells.push_back(overlap);
    }
  }
}

Json LaunchLists::as_json() const {
  const LaunchTotals all = totals_.all();
  const auto whole_us = all.incomplete ? std::nullopt : std::optional(all.microseconds());
  Json names = Json::array();
  std::map<std::string_view, std::size_t> ranks;
  for (const TotalsByName::Entry* entry : totals_.ranked()) {
    ranks[entry->first] = names.size();
    names.push_back(name_row(*entry, whole_us));
  }
  Json launches = Json::array();
  for (const Row& row : rows_) {
    launches.push_back(Json::array({row.number, ranks.at(names_.recorded(launches.size())),
                                    row.panel, row.bottleneck, row.own_cells, row.schedule_cells}));
  }
  return {{"names", std::move(names)},
          {"launches", std::move(launches)},
          {"complete", !all.incomplete},
          {"summary", describe_all(all)}};
}

}  // namespace gpusim
