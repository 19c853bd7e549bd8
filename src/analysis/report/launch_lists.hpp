// The rows of the two tables in page/launches.js: the totals by kernel name, and the launches.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "render/json.hpp"
#include "report/launch_totals.hpp"

namespace gpusim {

class LaunchLists {
 public:
  /// `panel` is the launch's in the page's store. Returns the totals of its name so far.
  const LaunchTotals& add(const KernelResult& result, std::size_t panel);
  void replace_panel(std::size_t launch, std::size_t panel) { rows_.at(launch).panel = panel; }
  void add_program(const ProgramResult& program, const LaunchSchedule& schedule);

  const LaunchNames& names() const { return names_; }
  /// The members "names", "launches", "complete" and "summary".
  Json as_json() const;

 private:
  struct Row {
    std::size_t panel = 0;
    std::uint64_t number = 0;
    std::string bottleneck;
    Json own_cells;       ///< The time, the DRAM bytes and the inherited bytes.
    Json schedule_cells;  ///< The start, the share beside kernels and what it ran beside.
  };

  std::vector<Row> rows_;
  LaunchNames names_;
  TotalsByName totals_;
};

}  // namespace gpusim
