#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/text.hpp"
#include "render/margins.hpp"
#include "render/program_estimates.hpp"
#include "render/wording.hpp"
#include "sweep/speedups.hpp"
#include "sweep/store.hpp"

namespace gpusim::sweep {
namespace {

/// Whether the sweep changes a key that mainly decides how long copies and page faults take.
bool changes_transfers(const Plan& plan) {
  const auto is_transfer = [](const Assignment& assignment) {
    return assignment.key.starts_with("copy.") || assignment.key.starts_with("unified.");
  };
  for (const Axis& axis : plan.axes) {
    for (const Level& level : axis.levels) {
      if (std::ranges::any_of(level.assignments, is_transfer)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string_view name_of(Status status) {
  constexpr std::array kNames{"done", "failed", "missing", "other shard"};
  return kNames.at(static_cast<std::size_t>(status));
}

Results::Results(Plan plan, const Store& store, const Shard& shard)
    : plan_(std::move(plan)), store_(std::make_shared<Store>(store)) {
  if (plan_.study.timing == Timing::Kernels && changes_transfers(plan_)) {
    warnings_.emplace_back(
        "The speed-ups are of kernels alone; --time program counts copies and page faults too.");
  }
  for (const Workload& workload : plan_.workloads) {
    warn_of(workload.trace.notes(), workload);
    const std::string state = describe_starting_state(plan_.study.caches, workload.kernels);
    if (!state.empty() && std::ranges::count(warnings_, state) == 0) {
      warnings_.push_back(state);
    }
  }
  for (const Run& run : plan_.runs) {
    outcomes_.push_back(shard.has(outcomes_.size()) ? read(run) : Outcome{Status::OtherShard});
  }
}

Outcome Results::read(const Run& run) {
  const Workload& workload = plan_.workloads[run.workload];
  const std::optional<StoredRun> stored = store_->load(run, workload);
  if (!stored) {
    const std::optional<std::string> failure = store_->mark(run, Store::Mark::Failure);
    return {failure ? Status::Failed : Status::Missing, failure.value_or("")};
  }
  for (const KernelResult& kernel : stored->kernels) {
    warn_of(kernel.notes, workload);
  }
  Outcome outcome{.status = Status::Done,
                  .totals = total_of(stored->kernels, stored->program),
                  .program_time_us = stored->program.time_us,
                  .program_time_interval = duration_of(stored->program).interval,
                  .program_energy_uj = stored->program.energy_uj};
  if (plan_.study.timing == Timing::Program) {
    warn_of(stored->program.notes, workload);
    outcome.time_us = outcome.program_time_us;
    outcome.time_interval = outcome.program_time_interval;
    outcome.complete = !misses_work(stored->program);
  } else {
    outcome.time_us = outcome.totals.metrics["time_us"];
    outcome.time_interval = outcome.totals.metrics.interval("time_us");
    outcome.complete = !is_incomplete(outcome.totals);
  }
  return outcome;
}

void Results::warn_of(const std::vector<Note>& notes, const Workload& workload) {
  constexpr std::size_t kMostWarnings = 20;
  for (const Note& note : notes) {
    if (note.level == Note::Level::Assumption || warnings_.size() == kMostWarnings) {
      continue;
    }
    const std::string warning = workload.name + ": " + describe(note);
    if (std::ranges::find(warnings_, warning) == warnings_.end()) {
      warnings_.push_back(warning);
    }
  }
}

std::size_t Results::count(Status status) const {
  return std::ranges::count(outcomes_, status, &Outcome::status);
}

std::vector<KernelRow> Results::kernels(const Run& run) const {
  const auto load = [this, &run](std::size_t point) {
    if (at(run.workload, point).status != Status::Done) {
      return std::vector<KernelResult>();
    }
    std::optional<StoredRun> stored =
        store_->load(plan_.runs[plan_.run_at(run.workload, point)], plan_.workloads[run.workload]);
    if (!stored) {
      throw std::runtime_error("the store was emptied while it was being read; sweep again");
    }
    return std::move(stored->kernels);
  };
  const std::vector<KernelResult> baseline = load(plan_.baseline);
  std::vector<KernelRow> rows;
  for (KernelResult& kernel : load(run.point)) {
    const std::optional<Figure> speedup =
        baseline.empty() ? std::nullopt
                         : speedup_of(figure_of(baseline[rows.size()].metrics, "time_us"),
                                      figure_of(kernel.metrics, "time_us"),
                                      is_baseline(plan_, run.workload, run.point));
    rows.push_back({std::move(kernel), value_of(speedup), interval_of(speedup)});
  }
  return rows;
}

std::optional<double> Results::speedup(std::size_t workload, std::size_t point) const {
  return value_of(speedup_at(*this, workload, point));
}

std::optional<double> Results::mean_speedup(std::size_t point) const {
  return value_of(mean_speedup_at(*this, point));
}

std::optional<Interval> Results::speedup_interval(std::size_t workload, std::size_t point) const {
  return interval_of(speedup_at(*this, workload, point));
}

std::optional<Interval> Results::mean_speedup_interval(std::size_t point) const {
  return interval_of(mean_speedup_at(*this, point));
}

std::vector<std::string> Results::problems() const {
  std::vector<std::string> lines;
  for (const Run& run : plan_.runs) {
    if (at(run).status == Status::Failed) {
      lines.push_back(fmt::format("{} failed: {}", plan_.describe_run(run), at(run).error));
    } else if (at(run).status == Status::Missing) {
      lines.push_back(plan_.describe_run(run) + " has no result");
    }
  }
  return lines;
}

std::string Results::describe_baseline() const {
  const std::string config = describe(plan_.points[plan_.baseline].config);
  const std::string point = plan_.describe_point(plan_.baseline);
  return (point.empty() ? config : fmt::format("{} ({})", point, config)) +
         (plan_.study.timing == Timing::Program ? ", timing whole programs" : "");
}

std::string Results::unvalidated_presets() const {
  std::set<std::string> presets;
  for (const Point& point : plan_.points) {
    if (!point.config.preset_validated()) {
      presets.insert(point.config.preset());
    }
  }
  return presets.empty() ? ""
                         : "Presets that are not validated against hardware: " +
                               join({presets.begin(), presets.end()}, ", ") + ".";
}

std::string Results::describe_sampling() const {
  std::optional<SamplingTotals> all;
  for (const Outcome& outcome : outcomes_) {
    if (const std::optional<SamplingTotals>& sampling = outcome.totals.sampling) {
      (all ? *all : all.emplace()).add(*sampling);
    }
  }
  return all ? fmt::format("{}. Over all runs, {}", kEstimateLegend, describe(*all)) : "";
}

bool Results::store_has_other_builds() const {
  return store_->has_other_builds();
}

}  // namespace gpusim::sweep
