// Where a trace's bottleneck changes from one point of a sweep to the next.
#include <fmt/core.h>

#include <array>
#include <set>

#include "base/text.hpp"
#include "gpusim/sweep.hpp"
#include "sweep/speedups.hpp"

namespace gpusim::sweep {
namespace {

/// A point on each line of the grid that runs along the axis. The baseline's line comes first.
std::vector<std::size_t> lines_along(const Plan& plan, std::size_t axis) {
  std::vector<std::size_t> lines{plan.baseline};
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    if (point != plan.baseline &&
        plan.points[point].levels[axis] == plan.points[plan.baseline].levels[axis]) {
      lines.push_back(point);
    }
  }
  return lines;
}

/// Between neighbouring values of a scale, or from the baseline's choice to each other one. Runs
/// that name no bottleneck are stepped over.
std::vector<BottleneckMove> moves_on_line(const Results& results, std::size_t workload,
                                          std::size_t axis, std::size_t line) {
  const Plan& plan = results.plan();
  const auto bottleneck_at = [&](std::size_t point) -> const std::string& {
    return results.at(workload, point).totals.bottleneck;
  };
  const bool has_scale = plan.axes[axis].has_scale();
  std::optional<std::size_t> from;
  if (!has_scale && !bottleneck_at(line).empty()) {
    from = line;
  }
  std::vector<BottleneckMove> moves;
  for (const std::size_t level : levels_in_order(plan.axes[axis])) {
    const std::size_t to = plan.moved(line, axis, level);
    if (bottleneck_at(to).empty()) {
      continue;
    }
    if (from && bottleneck_at(*from) != bottleneck_at(to)) {
      moves.push_back({workload, axis, *from, to});
    }
    from = has_scale ? to : from.value_or(to);
  }
  return moves;
}

}  // namespace

std::vector<BottleneckMove> Results::bottleneck_moves() const {
  std::vector<BottleneckMove> moves;
  for (std::size_t axis = 0; axis < plan_.axes.size(); ++axis) {
    const std::vector<std::size_t> lines = lines_along(plan_, axis);
    for (std::size_t workload = 0; workload < plan_.workloads.size(); ++workload) {
      const auto end_at = [&](std::size_t point) {
        return std::pair(plan_.points[point].levels[axis], at(workload, point).totals.bottleneck);
      };
      std::set<std::array<decltype(end_at(0)), 2>> listed;
      for (const std::size_t line : lines) {
        for (const BottleneckMove& move : moves_on_line(*this, workload, axis, line)) {
          if (listed.insert({end_at(move.from), end_at(move.to)}).second) {
            moves.push_back(move);
          }
        }
      }
    }
  }
  return moves;
}

std::string Results::describe_move(const BottleneckMove& move) const {
  const std::string& key = plan_.axes[move.axis].name;
  std::vector<std::size_t> unnamed;
  for (std::size_t axis = 0; axis < plan_.axes.size(); ++axis) {
    if (axis == move.axis ||
        plan_.points[move.to].levels[axis] == plan_.points[plan_.baseline].levels[axis]) {
      unnamed.push_back(axis);
    }
  }
  const bool is_off_baseline = unnamed.size() < plan_.axes.size();
  return printable(
      fmt::format("{}{}: from {} at {}{} to {} at {}", plan_.workloads[move.workload].name,
                  is_off_baseline ? ", with " + plan_.describe_point(move.to, unnamed) : "",
                  at(move.workload, move.from).totals.bottleneck,
                  key == kVariantAxis ? "" : key + "=", plan_.label(move.from, move.axis),
                  at(move.workload, move.to).totals.bottleneck, plan_.label(move.to, move.axis)));
}

}  // namespace gpusim::sweep
