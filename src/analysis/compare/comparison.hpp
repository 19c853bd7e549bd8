// Two runs side by side: two configs on one trace, or two traces.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compare/launch_pairs.hpp"
#include "compare/sites.hpp"
#include "compare/subject.hpp"
#include "compare/tally.hpp"
#include "gpusim/error.hpp"

namespace gpusim::what_if {

/// A thing of side A, then the same of side B.
template <typename Thing>
using Both = std::array<Thing, 2>;
constexpr Both<std::string_view> kSideNames = {"A", "B"};

/// Returns what `work` does, and puts the side's name before any InputError.
template <typename Work>
auto naming_the_side(unsigned side, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("side " + std::string(kSideNames[side]) + ": " + error.what());
  }
}

/// Some launches of one kernel, on one side.
struct Launches {
  std::vector<std::uint64_t> numbers;
  KernelInfo first;
  Occupancy occupancy;  ///< Of the first.
  WorkloadTotals totals;
};

/// A part of the time: the launch overhead, or a stall's share of the rest.
struct TimePart {
  std::string_view key;
  std::string_view label;
  Both<double> time_us{};

  double change_us() const { return time_us[1] - time_us[0]; }
};

/// All the launches of one kernel of A that were paired with those of one kernel of B.
struct KernelComparison {
  PairedBy paired_by = PairedBy::Name;
  Both<Launches> sides;
  /// These add up to each side's time. The largest change comes first.
  std::vector<TimePart> parts;
  std::vector<SitePair> sites;

  double change_us() const;
};

struct Unpaired {
  unsigned side = 0;
  Launches launches;
};

struct ConfigDifference {
  std::string key;
  Both<std::string> values;
};

struct Comparison {
  Both<Subject> subjects;
  /// The user's own changes come first, then the GPUs' main figures.
  std::vector<ConfigDifference> config_differences;
  Both<std::vector<Note>> warnings;
  Both<WorkloadTotals> totals;            ///< Of all launches, paired or not.
  std::vector<KernelComparison> kernels;  ///< The largest change of time first.
  std::vector<Unpaired> unpaired;
  Both<ProgramResult> programs;
};

/// Simulates both sides at once. Throws InputError, naming the side, if one cannot be simulated.
Comparison compare_runs(const Both<Subject>& subjects, const BatchOptions& options = {});

}  // namespace gpusim::what_if
