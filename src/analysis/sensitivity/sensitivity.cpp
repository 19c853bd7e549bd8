#include "gpusim/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "config/value.hpp"
#include "gpusim/error.hpp"
#include "scenario/scenario.hpp"
#include "sensitivity/resources.hpp"

namespace gpusim::what_if {
namespace {

using Change = ResourceTrial::Change;

/// Applies recipes to one config.
class Variants {
 public:
  explicit Variants(Config config) : config_(std::move(config)), settings_(config_.settings()) {}

  /// Fills in the trial's assignments. Throws InputError, with the reason, if it is impossible.
  Config make(ResourceTrial& trial) const {
    const GpuResource& resource = resource_named(trial.resource);
    const Recipe& recipe = trial.change == Change::Doubled ? resource.doubled : resource.ideal;
    if (const std::string_view key = resource.enabled_by; !key.empty() && value_of(key) == 0) {
      throw InputError("this GPU has none");
    }
    Config changed = config_;
    for (const KeyChange& change : recipe.keys) {
      const Key& key = all_keys()[find_key(change.key)];
      const double wanted = wanted_value(key, change);
      const bool leads = &change == &recipe.keys.front();
      const double value = leads || change.kind == KeyChange::Kind::Set
                               ? wanted
                               : std::clamp(wanted, key.allowed.least, key.allowed.most);
      if (value != value_of(key.name)) {
        const std::string text = format_value(key, value);
        changed.set(key.name, text);
        trial.assignments.push_back(fmt::format("{}={}", key.name, text));
      }
    }
    if (trial.assignments.empty()) {
      throw InputError("at its limit already");
    }
    changed.check();
    return changed;
  }

 private:
  double value_of(std::string_view key) const {
    const std::size_t place = find_key(key);
    return parse_value(all_keys()[place], settings_[place].value);
  }

  double wanted_value(const Key& key, const KeyChange& change) const {
    const double value = value_of(key.name);
    switch (change.kind) {
      case KeyChange::Kind::Double:
        return 2 * value;
      case KeyChange::Kind::Grow:
        return value + value_of(change.operand);
      case KeyChange::Kind::Set:
        return parse_value(key, change.operand);
      case KeyChange::Kind::Halve:
        break;
    }
    // A scheduler issues one instruction a cycle, however many units it has.
    if (key.name.starts_with("units.") && value <= 1) {
      return value;
    }
    return key.field.whole() ? std::ceil(value / 2) : value / 2;
  }

  Config config_;
  std::vector<Setting> settings_;
};

/// In the order of the table, whatever the order of `names`.
std::vector<ResourceTrial> trials_of(const std::vector<std::string>& names) {
  std::set<const GpuResource*> named;
  for (const std::string& name : names) {
    named.insert(&resource_named(name));
  }
  std::vector<ResourceTrial> trials;
  for (const GpuResource& resource : gpu_resources()) {
    if (!named.empty() && !named.contains(&resource)) {
      continue;
    }
    const std::string name(resource.name);
    trials.push_back({name, Change::Doubled, std::string(resource.doubled.description)});
    if (!resource.ideal.keys.empty()) {
      trials.push_back({name, Change::Ideal, std::string(resource.ideal.description)});
    }
  }
  return trials;
}

/// Scales the baseline's progress to its share of all the simulations.
BatchOptions as_part_of(std::size_t simulations, const SensitivityOptions& whole) {
  BatchOptions part{.threads = whole.threads};
  if (whole.on_progress) {
    part.on_progress = [simulations, &whole](const Progress& progress) {
      whole.on_progress({progress.instructions_done, progress.instructions_total * simulations});
    };
  }
  return part;
}

/// Returns, for each trial, whether it could matter to any kernel.
std::vector<bool> run_baseline(Sensitivity& sensitivity, const BatchOptions& options) {
  const std::vector<ResourceTrial>& trials = sensitivity.trials;
  std::vector<bool> used(trials.size());
  RunningTotals sum;
  const auto take = [&](std::size_t, const KernelResult& result) {
    sum.add(result);
    keep_warnings(result.notes, sensitivity.warnings);
    for (std::size_t place = 0; place < trials.size(); ++place) {
      const auto& used_by = resource_named(trials[place].resource).used_by;
      used[place] = used[place] || !used_by || used_by(result);
    }
  };
  if (const std::exception_ptr error =
          simulate_batch({simulation_of(sensitivity.scenario)}, options, take).front().error) {
    std::rethrow_exception(error);
  }
  sensitivity.baseline = sum.totals();
  return used;
}

/// The message of an InputError, such as for a block that no longer fits. Rethrows other errors.
std::string reason_for(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& refusal) {
    return refusal.what();
  }
}

void run_trials(Sensitivity& sensitivity, const std::vector<bool>& used,
                const BatchOptions& options) {
  const Simulation baseline = simulation_of(sensitivity.scenario);
  const Variants variants(baseline.config);
  std::vector<Simulation> simulations;
  std::vector<ResourceTrial*> tried;
  for (std::size_t place = 0; place < used.size(); ++place) {
    ResourceTrial& trial = sensitivity.trials[place];
    if (!used[place]) {
      trial.reason = "no kernel needs it";
      continue;
    }
    try {
      simulations.push_back({baseline.trace, variants.make(trial), baseline.options});
      tried.push_back(&trial);
    } catch (const InputError& refusal) {
      trial.reason = refusal.what();
    }
  }
  std::vector<RunningTotals> sums(tried.size());
  const std::vector<BatchOutcome> outcomes = simulate_batch(
      simulations, options,
      [&](std::size_t place, const KernelResult& result) { sums[place].add(result); });
  for (std::size_t place = 0; place < tried.size(); ++place) {
    if (outcomes[place].error) {
      tried[place]->reason = reason_for(outcomes[place].error);
    } else {
      tried[place]->totals = sums[place].totals();
      tried[place]->speedup = speedup_of(sensitivity.baseline, *tried[place]->totals);
    }
  }
}

}  // namespace

}  // namespace gpusim::what_if

namespace gpusim {

Sensitivity rank_resources(const Scenario& scenario, const SensitivityOptions& options) {
  using namespace what_if;
  Sensitivity sensitivity{.scenario = scenario, .trials = trials_of(options.resources)};
  if (scenario.trace.kernels().empty()) {
    throw InputError("the trace has no kernel; for its copies, try 'gpusim compare --set'");
  }
  keep_warnings(scenario.trace.notes(), sensitivity.warnings);
  const std::vector<bool> used =
      run_baseline(sensitivity, as_part_of(sensitivity.trials.size() + 1, options));
  run_trials(sensitivity, used, {options.threads, options.on_progress});
  std::ranges::stable_sort(sensitivity.trials, {}, [](const ResourceTrial& trial) {
    return trial.totals ? trial.totals->metrics["time_us"]
                        : std::numeric_limits<double>::infinity();
  });
  return sensitivity;
}

}  // namespace gpusim
