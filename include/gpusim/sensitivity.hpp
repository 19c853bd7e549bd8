// `gpusim sensitivity`: what a trace would gain from twice as much of each resource of the GPU, or
// from an ideal one.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/scenario.hpp"
#include "gpusim/terminal.hpp"
#include "gpusim/totals.hpp"

namespace gpusim {

/// One change to one resource.
struct ResourceTrial {
  enum class Change : std::uint8_t { Doubled, Ideal };

  std::string resource;  ///< Its name, such as "l2_size".
  Change change = Change::Doubled;
  std::string description;                   ///< "L2 size", or "the L2 always hits".
  std::vector<std::string> assignments;      ///< "KEY=VALUE", as --set takes them.
  std::optional<WorkloadTotals> totals;      ///< Absent if it was not simulated.
  double speedup = 1;                        ///< The baseline's time over this trial's; may be NaN.
  std::string reason;                        ///< Why it was not simulated.
  std::optional<Interval> speedup_interval;  ///< If either time is an estimate.
  std::vector<std::string> relieves;         ///< Among bottleneck_names().
};

struct Sensitivity {
  Scenario scenario;
  std::vector<Note> warnings;
  WorkloadTotals baseline;
  std::vector<ResourceTrial> trials;  ///< The fastest first; those not simulated come last.
};

struct SensitivityOptions {
  /// Those to try, such as "sms"; docs/what-if.md lists them. Empty means all.
  std::vector<std::string> resources;
  unsigned threads = 0;  ///< Host threads in all; 0 takes every core. Results do not depend on it.
  /// Called on any thread, but on one at a time.
  std::function<void(const Progress&)> on_progress;
};

/// Simulates the scenario as it is, and then the trials in parallel. A trial that is impossible, or
/// that cannot matter, gets a reason instead. Throws InputError for an unknown resource, or if the
/// scenario cannot be simulated.
Sensitivity rank_resources(const Scenario& scenario, const SensitivityOptions& options = {});

/// What the command prints. Unless `every_trial` is set, trials that change little are only named.
std::string sensitivity_as_text(const Sensitivity& sensitivity, const Style& style = {},
                                bool every_trial = false);
/// What --json writes.
std::string sensitivity_as_json(const Sensitivity& sensitivity);

}  // namespace gpusim
