#include "gpusim/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "config/value.hpp"
#include "gpusim/error.hpp"
#include "scenario/scenario.hpp"
#include "sensitivity/relieved.hpp"
#include "sensitivity/resources.hpp"
#include "trace/trace_file.hpp"

namespace gpusim {
namespace {

using namespace what_if;

using Change = ResourceTrial::Change;

double value_of(std::string_view key, const std::vector<Setting>& settings) {
  const std::size_t place = find_key(key);
  return parse_value(all_keys()[place], settings[place].value);
}

double wanted_value(const Key& key, const KeyChange& change, const std::vector<Setting>& settings) {
  const double value = value_of(key.name, settings);
  switch (change.kind) {
    case KeyChange::Kind::Double:
      return 2 * value;
    case KeyChange::Kind::Grow:
      return value + value_of(change.operand, settings);
    case KeyChange::Kind::Set:
      return parse_value(key, change.operand);
    case KeyChange::Kind::Halve:
      break;
  }
  // A scheduler issues one instruction a cycle, however many units it has.
  if (key.name.starts_with("units.") && key.name.ends_with(".interval") && value <= 1) {
    return value;
  }
  return key.field.whole() ? std::ceil(value / 2) : value / 2;
}

/// Fills in the trial's assignments, and applies them. Throws InputError if that is impossible.
Config changed_for(ResourceTrial& trial, Config config) {
  const std::vector<Setting> settings = config.settings();
  const GpuResource& resource = resource_named(trial.resource);
  const Recipe& recipe = trial.change == Change::Doubled ? resource.doubled : resource.ideal;
  if (!resource.enabled_by.empty() && value_of(resource.enabled_by, settings) == 0) {
    throw InputError("this GPU has none");
  }
  for (const KeyChange& change : recipe.keys) {
    const Key& key = all_keys()[find_key(change.key)];
    double value = wanted_value(key, change, settings);
    if (&change != &recipe.keys.front() && change.kind != KeyChange::Kind::Set) {
      value = std::clamp(value, key.allowed.least, key.allowed.most);
    }
    if (value != value_of(key.name, settings)) {
      const std::string text = format_value(key, value);
      config.set(key.name, text);
      trial.assignments.push_back(fmt::format("{}={}", key.name, text));
    }
  }
  if (trial.assignments.empty()) {
    throw InputError("at its limit already");
  }
  config.check();
  return config;
}

/// The resources that could matter to some kernel, with the launches that their trials change.
using Needs = std::map<std::string_view, Rewrites>;

/// Throws InputError, with the reason, if the trial cannot be made or cannot matter.
Simulation simulation_for(ResourceTrial& trial, Simulation simulation, const Needs& needs) {
  const auto need = needs.find(trial.resource);
  if (need == needs.end()) {
    throw InputError(resource_named(trial.resource).doubled.rewrite != nullptr
                         ? "no kernel both needs and allows it"
                         : "no kernel needs it");
  }
  if (const Rewrites& rewrites = need->second; rewrites.empty()) {
    simulation.config = changed_for(trial, simulation.config);
  } else {
    simulation.trace = rewritten(simulation.trace, rewrites);
  }
  return simulation;
}

/// In the order of the table, whatever the order of `names`.
std::vector<ResourceTrial> trials_of(const std::vector<std::string>& names) {
  std::ranges::for_each(names, resource_named);  // It throws for an unknown name.
  std::vector<ResourceTrial> trials;
  for (const GpuResource& resource : gpu_resources()) {
    const std::string name(resource.name);
    if (!names.empty() && std::ranges::count(names, name) == 0) {
      continue;
    }
    const auto add = [&](Change change, const Recipe& recipe) {
      trials.push_back({.resource = name,
                        .change = change,
                        .description = std::string(recipe.description),
                        .relieves = bottlenecks_relieved_by(name)});
    };
    add(Change::Doubled, resource.doubled);
    if (!resource.ideal.keys.empty()) {
      add(Change::Ideal, resource.ideal);
    }
  }
  return trials;
}

void note_needs(std::size_t place, const KernelReader& kernel, const GpuConfig& gpu,
                const KernelResult& result, Needs& needs) {
  for (const GpuResource& resource : gpu_resources()) {
    if (resource.doubled.rewrite != nullptr) {
      if (Rewrite rewrite = resource.doubled.rewrite(kernel, gpu, result)) {
        needs[resource.name].emplace(place, std::move(rewrite));
      }
    } else if (!resource.used_by || resource.used_by(result)) {
      needs.try_emplace(resource.name);
    }
  }
}

Needs run_baseline(Sensitivity& sensitivity, const BatchOptions& options) {
  const Simulation baseline = simulation_of(sensitivity.scenario);
  const GpuConfig gpu = baseline.config.gpu();
  Needs needs;
  std::size_t launches = 0;
  RunningTotals sum;
  const auto take = [&](std::size_t, const KernelResult& result) {
    sum.add(result);
    keep_warnings(result.notes, sensitivity.warnings);
    const std::size_t place = baseline.options.kernels.value().at(launches++);
    note_needs(place, baseline.trace.file().open_kernel(place), gpu, result, needs);
  };
  const BatchOutcome outcome = simulate_batch({baseline}, options, take).front();
  if (outcome.error) {
    std::rethrow_exception(outcome.error);
  }
  sensitivity.baseline = sum.totals(outcome.program);
  return needs;
}

void run_trials(Sensitivity& sensitivity, const Needs& needs, const BatchOptions& options) {
  const Simulation baseline = simulation_of(sensitivity.scenario);
  std::vector<Simulation> simulations;
  std::vector<ResourceTrial*> tried;
  for (ResourceTrial& trial : sensitivity.trials) {
    try {
      simulations.push_back(simulation_for(trial, baseline, needs));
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
    try {
      if (outcomes[place].error) {
        std::rethrow_exception(outcomes[place].error);
      }
      tried[place]->totals = sums[place].totals(outcomes[place].program);
      const Figure speedup = speedup_of(sensitivity.baseline, *tried[place]->totals);
      tried[place]->speedup = speedup.value;
      tried[place]->speedup_interval = speedup.interval;
    } catch (const InputError& refusal) {
      // A block may no longer fit. What a rewritten kernel does is no fault of the user's.
      tried[place]->reason =
          tried[place]->assignments.empty() ? "the changed kernels cannot run" : refusal.what();
    }
  }
}

}  // namespace

Sensitivity rank_resources(const Scenario& scenario, const SensitivityOptions& options) {
  Sensitivity sensitivity{.scenario = scenario, .trials = trials_of(options.resources)};
  if (scenario.trace.kernels().empty()) {
    throw InputError("the trace has no kernel; for its copies, try 'gpusim compare --set'");
  }
  keep_warnings(scenario.trace.notes(), sensitivity.warnings);
  // The baseline's progress is scaled to its share of all the simulations.
  const auto on_progress = [&, simulations = sensitivity.trials.size() + 1](const Progress& now) {
    if (options.on_progress) {
      options.on_progress({now.instructions_done, now.instructions_total * simulations});
    }
  };
  const Needs needs = run_baseline(sensitivity, {options.threads, on_progress});
  run_trials(sensitivity, needs, {options.threads, options.on_progress});
  std::ranges::stable_sort(sensitivity.trials, {}, [](const ResourceTrial& trial) {
    if (!trial.totals) {
      return std::numeric_limits<double>::infinity();
    }
    return std::isnan(trial.speedup) ? 0 : trial.totals->metrics["time_us"];
  });
  return sensitivity;
}

}  // namespace gpusim
