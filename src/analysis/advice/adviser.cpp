#include <algorithm>
#include <deque>

#include "advice/examination.hpp"
#include "base/cores.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "batch/shared_progress.hpp"
#include "render/wording.hpp"

namespace gpusim {
namespace {

using advice::Examination;
using advice::Mend;

// What AdviceScope::Costliest examines.
constexpr std::size_t kMostKernels = 6;
constexpr double kLeastShareOfTime = 0.03;
/// A remedy saves this share of all the kernels' time, and this percentage of its launch.
constexpr double kLeastShareSaved = 0.01;
constexpr double kLeastPercent = 5;
constexpr double kLeastPercentForAll = 2;
/// Its simulations may cover this many times the run's instructions, or the least budget.
constexpr std::uint64_t kBudgetInRuns = 2;
constexpr std::uint64_t kLeastBudget = 2'000'000;

/// One simulation of a launch.
struct Trial {
  std::size_t kernel = 0;      ///< Among those examined.
  const Mend* mend = nullptr;  ///< Null for the launch as it is.
  std::optional<Figure> active_cycles;
};

/// Takes every kernel's best mend, then every kernel's second, and so on while the budget lasts.
/// The first is always taken.
std::vector<Trial> plan_trials(const std::deque<Examination>& kernels, std::uint64_t budget) {
  std::vector<Trial> trials;
  std::vector<bool> has_trial(kernels.size());
  std::uint64_t spent = 0;
  std::size_t rounds = 0;
  for (const Examination& kernel : kernels) {
    rounds = std::max(rounds, kernel.mends().size());
  }
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const Examination& kernel = kernels[index];
      const bool adds_baseline = kernel.rerun().needs_baseline() && !has_trial[index];
      const std::uint64_t cost = kernel.rerun().instructions() * (adds_baseline ? 2 : 1);
      if (round >= kernel.mends().size() || (spent > 0 && spent + cost > budget)) {
        continue;
      }
      if (adds_baseline) {
        trials.push_back({index});
      }
      trials.push_back({index, &kernel.mends()[round]});
      has_trial[index] = true;
      spent += cost;
    }
  }
  return trials;
}

void run_trials(std::vector<Trial>& trials, const std::deque<Examination>& kernels,
                unsigned threads, const std::function<void(const Progress&)>& on_progress) {
  const auto size_of = [&](const Trial& trial) {
    return kernels[trial.kernel].rerun().instructions();
  };
  SharedProgress overall(transformed(trials, size_of), on_progress);
  const CoreShares cores = share_cores(threads, trials.size());
  parallel_for(trials.size(), cores.workers, [&](std::size_t index) {
    Trial& trial = trials[index];
    const auto report = [&](const Progress& progress) { overall.report(index, progress); };
    trial.active_cycles =
        kernels[trial.kernel].rerun().simulate(trial.mend, cores.threads_each, report);
    overall.report_end(index);
  });
}

}  // namespace

Adviser::Adviser(Trace trace, Config config, SimulationOptions run)
    : trace_(std::move(trace)), config_(std::move(config)), run_(std::move(run)) {}

void Adviser::add(const KernelResult& result) {
  const std::size_t place = run_.kernels ? run_.kernels->at(added_) : added_;
  ++added_;
  simulated_instructions_ +=
      result.sampling ? result.sampling->simulated_instructions : result.kernel.warp_instructions;
  if (is_incomplete(result) || result.kernel.warp_instructions == 0) {
    return;
  }
  Launches& launches = by_name_[result.kernel.name];
  if (launches.count == 0 || result.metrics["cycles"] > launches.longest.metrics["cycles"]) {
    launches.longest = result;
    launches.longest.timeline = {};
    launches.longest.blocks = {};
    launches.place = place;
  }
  ++launches.count;
  launches.time_us += result.metrics["time_us"];
  time_us_ += result.metrics["time_us"];
}

std::vector<const Adviser::Launches*> Adviser::kernels_to_examine(AdviceScope scope) const {
  std::vector<const Launches*> ranked;

  for (const auto& [name, launches] : by_name_) {
    ranked.push_back(&launches);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Launches::time_us);
  if (scope == AdviceScope::Costliest) {
    ranked.resize(std::min(ranked.size(), kMostKernels));
    while (ranked.size() > 1 && ranked.back()->time_us < kLeastShareOfTime * time_us_) {
      ranked.pop_back();
    }
  }
  return ranked;
}

RunAdvice Adviser::advise(const AdviceOptions& options) const {
  const bool is_of_all = options.scope == AdviceScope::All;
  const std::vector<const Launches*> chosen = kernels_to_examine(options.scope);
  RunAdvice advice{.scope = options.scope, .kernels_examined = chosen.size()};
  std::deque<Examination> kernels;
  for (const Launches* launches : chosen) {
    kernels.emplace_back(trace_, launches->place, launches->longest, config_, run_,
                         is_of_all ? kLeastPercentForAll : kLeastPercent);
    advice.causes_left_out += kernels.back().mends().size();
  }
  std::vector<Trial> trials = plan_trials(
      kernels, is_of_all ? ~std::uint64_t{0}
                         : std::max(kLeastBudget, kBudgetInRuns * simulated_instructions_));
  run_trials(trials, kernels, run_.threads, options.on_progress);

  SourceLines sources(options.source_folders);
  std::vector<std::optional<Figure>> baselines(kernels.size());
  for (const auto& [index, mend, cycles] : trials) {
    if (mend == nullptr) {
      baselines[index] = cycles;
      continue;
    }
    ++advice.causes_simulated;
    --advice.causes_left_out;
    if (std::optional<Remedy> remedy =
            cycles ? kernels[index].remedy_of(*mend, baselines[index], *cycles, sources)
                   : std::nullopt) {
      remedy->launches = chosen[index]->count;
      remedy->time_saved_us = chosen[index]->time_us * remedy->percent_saved / 100;
      advice.remedies.push_back(std::move(*remedy));
    }
  }
  std::erase_if(advice.remedies, [&](const Remedy& remedy) {
    return !is_of_all && remedy.time_saved_us < kLeastShareSaved * time_us_;
  });
  std::ranges::stable_sort(advice.remedies, std::greater(), &Remedy::time_saved_us);
  return advice;
}

RunAdvice advise(const Trace& trace, const Config& config, const SimulationOptions& run,
                 const AdviceOptions& options) {
  Adviser adviser(trace, config, run);
  simulate(trace, config, run, [&adviser](const KernelResult& result) { adviser.add(result); });
  return adviser.advise(options);
}

}  // namespace gpusim
