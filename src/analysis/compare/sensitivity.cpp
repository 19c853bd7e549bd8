#include "compare/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "config/value.hpp"
#include "gpusim/error.hpp"

namespace gpusim::what_if {
namespace {

/// Applies recipes to one config.
class Variants {
 public:
  explicit Variants(Config config) : config_(std::move(config)), settings_(config_.settings()) {}

  /// Fills in the trial's assignments. Throws InputError, with the reason, if it makes no sense.
  Config make(Trial& trial) const {
    if (const std::string_view key = trial.resource->enabled_by;
        !key.empty() && value_of(key) == 0) {
      throw InputError("this GPU has none");
    }
    Config changed = config_;
    for (const KeyChange& change : trial.recipe().keys) {
      const Key& key = all_keys()[find_key(change.key)];
      const double wanted = wanted_value(key, change);
      const bool leads = &change == &trial.recipe().keys.front();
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

std::vector<Trial> trials_of(const std::vector<const GpuResource*>& resources) {
  std::vector<Trial> trials;
  for (const GpuResource* resource : resources) {
    trials.push_back({resource, Change::Doubled});
    if (!resource->ideal.keys.empty()) {
      trials.push_back({resource, Change::Ideal});
    }
  }
  return trials;
}

/// The baseline is one of so many simulations, so it takes that share of the progress.
BatchOptions as_part_of(std::size_t simulations, const BatchOptions& whole) {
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
  const std::vector<Trial>& trials = sensitivity.trials;
  std::vector<bool> used(trials.size());
  Tally tally;
  const auto take = [&](std::size_t, const KernelResult& result) {
    tally.add(result);
    keep_warnings(result.notes, sensitivity.warnings);
    for (std::size_t place = 0; place < trials.size(); ++place) {
      const auto& used_by = trials[place].resource->used_by;
      used[place] = used[place] || !used_by || used_by(result);
    }
  };
  if (const std::exception_ptr error =
          simulate_batch({sensitivity.subject.simulation}, options, take).front().error) {
    std::rethrow_exception(error);
  }
  sensitivity.baseline = tally.totals();
  return used;
}

/// Such as a block that no longer fits. Any other kind of error is not the trial's own.
std::string reason_for(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& refusal) {
    return refusal.what();
  }
}

void run_trials(Sensitivity& sensitivity, const std::vector<bool>& used,
                const BatchOptions& options) {
  const Simulation& baseline = sensitivity.subject.simulation;
  const Variants variants(baseline.config);
  std::vector<Simulation> simulations;
  std::vector<Trial*> tried;
  for (std::size_t place = 0; place < used.size(); ++place) {
    Trial& trial = sensitivity.trials[place];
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
  std::vector<Tally> tallies(tried.size());
  const std::vector<BatchOutcome> outcomes = simulate_batch(
      simulations, options,
      [&](std::size_t place, const KernelResult& result) { tallies[place].add(result); });
  for (std::size_t place = 0; place < tried.size(); ++place) {
    if (outcomes[place].error) {
      tried[place]->reason = reason_for(outcomes[place].error);
    } else {
      tried[place]->totals = tallies[place].totals();
    }
  }
}

}  // namespace

std::vector<const GpuResource*> resources_named(const std::vector<std::string>& names) {
  std::vector<std::string> known;
  std::vector<const GpuResource*> resources;
  for (const GpuResource& resource : gpu_resources()) {
    known.emplace_back(resource.name);
    if (names.empty() || std::ranges::count(names, resource.name) > 0) {
      resources.push_back(&resource);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError(fmt::format("there is no resource {}{}; the resources are {}", quote(name),
                                   did_you_mean(name, known), join(known, ", ")));
    }
  }
  return resources;
}

Sensitivity rank_resources(const Subject& subject, const std::vector<const GpuResource*>& resources,
                           const BatchOptions& options) {
  if (subject.has_no_kernel()) {
    throw InputError("the trace has no kernel; for its copies, try 'gpusim compare --set'");
  }
  Sensitivity sensitivity{.subject = subject, .trials = trials_of(resources)};
  keep_warnings(subject.simulation.trace.notes(), sensitivity.warnings);
  const std::vector<bool> used =
      run_baseline(sensitivity, as_part_of(sensitivity.trials.size() + 1, options));
  run_trials(sensitivity, used, options);
  std::ranges::stable_sort(sensitivity.trials, {}, [](const Trial& trial) {
    return trial.totals ? trial.totals->metrics["time_us"]
                        : std::numeric_limits<double>::infinity();
  });
  return sensitivity;
}

}  // namespace gpusim::what_if
