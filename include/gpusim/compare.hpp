// `gpusim compare`: two runs side by side, such as two configs on one trace, or two traces.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/scenario.hpp"
#include "gpusim/sites.hpp"
#include "gpusim/terminal.hpp"
#include "gpusim/totals.hpp"

namespace gpusim {

/// Side A's value at index 0, and side B's at index 1.
template <typename Value>
using Both = std::array<Value, 2>;

/// How a launch of A was matched with a launch of B.
enum class PairedBy : std::uint8_t {
  Name,         ///< The whole name is the same.
  SimilarName,  ///< It differs in its namespace, parameters or template arguments.
  Position,     ///< Neither name is on the other side, but both launches are in the same place.
  Nothing,
};

/// Some launches of one kernel, on one side.
struct LaunchGroup {
  std::vector<std::uint64_t> numbers;  ///< Each one's KernelInfo::number.
  KernelInfo first;
  Occupancy occupancy;    ///< Of the first.
  WorkloadTotals totals;  ///< Its time is the sum of theirs, even if they overlap.
};

/// A part of a kernel's time: the launch overhead, or one stall reason's share of the rest.
struct TimePart {
  std::string_view key;  ///< "launch_overhead", or the stall's metric.
  std::string_view label;
  Both<double> time_us{};
  Both<std::optional<Interval>> intervals;  ///< If those are estimates.

  double change_us() const { return time_us[1] - time_us[0]; }
};

/// The same place in the code of both sides. One is absent if only the other side has it.
struct SitePair {
  std::optional<CodeSite> a;
  std::optional<CodeSite> b;

  double change_us() const { return (b ? b->time_us : 0) - (a ? a->time_us : 0); }
};

/// All the launches of one kernel of A that were paired with those of one kernel of B.
struct KernelComparison {
  PairedBy paired_by = PairedBy::Name;
  Both<LaunchGroup> sides;
  double speedup = 1;           ///< A's time divided by B's.
  std::vector<TimePart> parts;  ///< They add up to each side's time. Largest change first.
  std::vector<SitePair> sites;  ///< Largest change first.
  std::optional<Interval> speedup_interval;  ///< If either time is an estimate.

  double change_us() const {
    return sides[1].totals.metrics["time_us"] - sides[0].totals.metrics["time_us"];
  }
};

struct UnpairedLaunches {
  unsigned side = 0;  ///< 0 for A, 1 for B.
  LaunchGroup launches;
};

struct ConfigDifference {
  std::string key;
  Both<std::string> values;
};

/// Where a side is incomplete, its times and the speed-ups are NaN, and a kernel has no `parts`.
struct RunComparison {
  Both<Scenario> scenarios;
  /// The user's own changes come first, then the GPUs' main figures.
  std::vector<ConfigDifference> config_differences;
  Both<std::vector<Note>> warnings;
  Both<WorkloadTotals> totals;            ///< Of all launches, with overlap counted once.
  double speedup = 1;                     ///< The time of A's kernels divided by that of B's.
  std::vector<KernelComparison> kernels;  ///< The largest change of time first.
  std::vector<UnpairedLaunches> unpaired;
  Both<ProgramResult> programs;
  double program_speedup = 1;  ///< The same ratio for the whole programs, with their copies.
  // If either side's time is an estimate. They hold whatever the two sides' intervals allow.
  std::optional<Interval> speedup_interval;
  std::optional<Interval> program_speedup_interval;
};

struct CompareOptions {
  unsigned threads = 0;  ///< Host threads in all; 0 takes every core. Results do not depend on it.
  /// Called on any thread, but on one at a time.
  std::function<void(const Progress&)> on_progress;
};

/// Simulates both sides at once. Throws InputError, naming the side, if one cannot be simulated.
RunComparison compare_runs(const Scenario& a, const Scenario& b,
                           const CompareOptions& options = {});

/// What the command prints.
std::string comparison_as_text(const RunComparison& comparison,
                               const TerminalOptions& options = {});
/// What --json writes.
std::string comparison_as_json(const RunComparison& comparison);

}  // namespace gpusim
