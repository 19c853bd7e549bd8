#include "sweep/runner.hpp"

#include <algorithm>
#include <set>

#include "base/cores.hpp"
#include "batch/batch.hpp"
#include "sweep/processes.hpp"

namespace gpusim::sweep {
namespace {

struct Pending {
  const Run* run = nullptr;
  std::uint64_t instructions = 0;
  std::uint64_t done = 0;
};

Simulation simulation_of(const Plan& plan, const Run& run) {
  const Workload& workload = plan.workloads[run.workload];
  return {workload.trace,
          plan.points[run.point].config,
          {.caches = plan.study.caches, .kernels = workload.kernels}};
}

std::string simulate_to_text(Simulation simulation, unsigned threads,
                             const ReportProgress& report) {
  simulation.options.threads = threads;
  simulation.options.on_progress = [&report](const Progress& progress) {
    report(progress.instructions_done);
  };
  std::string kernels;
  const ProgramResult program =
      simulate(simulation.trace, simulation.config, simulation.options,
               [&kernels](const KernelResult& result) { kernels += Store::encode(result); });
  return kernels + Store::encode(program);
}

}  // namespace

Work find_work(const Plan& plan, const Store& store, const Shard& shard) {
  Work work;
  std::set<std::string_view> seen;
  for (std::size_t place = 0; place < plan.runs.size(); ++place) {
    const Run& run = plan.runs[place];
    if (!shard.has(place) || !seen.insert(run.key).second) {
      continue;
    }
    if (store.has(run)) {
      ++work.stored;
    } else {
      work.missing.push_back(run);
    }
  }
  return work;
}

void simulate_runs(const Plan& plan, const Store& store, const std::vector<Run>& runs,
                   const RunnerOptions& options) {
  std::vector<Pending> queue;
  Progress overall;
  for (const Run& run : runs) {
    queue.push_back({&run, instructions_of(simulation_of(plan, run))});
    overall.instructions_total += queue.back().instructions;
  }
  // The largest go first, so that the cores finish together.
  std::ranges::stable_sort(queue, std::greater(), &Pending::instructions);
  const CoreShares shares = share_cores(options.threads, runs.size());

  Tasks tasks{.count = queue.size()};
  tasks.work = [&](std::size_t task, const ReportProgress& report) {
    const Run& run = *queue[task].run;
    store.clear_mark(run, Store::Mark::Failure);
    store.save(run, simulate_to_text(simulation_of(plan, run), shares.threads_each, report));
  };
  tasks.on_progress = [&](std::size_t task, std::uint64_t done) {
    overall.instructions_done += done - queue[task].done;
    queue[task].done = done;
    options.on_progress(overall);
  };
  tasks.on_end = [&](std::size_t task, const std::optional<std::string>& failure) {
    tasks.on_progress(task, queue[task].instructions);
    options.on_end(*queue[task].run, failure);
    if (failure) {
      store.set_mark(*queue[task].run, Store::Mark::Failure, *failure);
    }
  };
  run_in_processes(tasks, shares.workers);
}

}  // namespace gpusim::sweep
