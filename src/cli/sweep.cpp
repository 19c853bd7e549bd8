#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>

#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "cli/common_options.hpp"
#include "cli/log.hpp"
#include "cli/standard_output.hpp"
#include "cli/subcommands.hpp"
#include "cli/sweep_options.hpp"
#include "cli/sweep_outputs.hpp"
#include "cli/sweep_slurm.hpp"
#include "gpusim/error.hpp"
#include "sweep/runner.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using sweep::Plan;
using sweep::Results;
using sweep::Status;
using sweep::Store;

constexpr std::string_view kDescription = R"(
Simulates traces on many configs, and says how much faster each is than a baseline and where the
bottleneck moves. Every point is checked first. Finished runs are kept, so a sweep that was stopped
or widened does only what is missing; 'gpusim store' shows and clears them. Flags and traces that
come with a study file override it.

A range is FIRST..LAST:STEP or FIRST..LAST:xFACTOR. The key 'config' varies the whole GPU.

Examples:
  gpusim sweep app.gtrace --vary l2.size=10MiB,25MiB,50MiB --csv l2.csv
  gpusim sweep *.gtrace --vary sm.count=33..132:33 --vary dram.channels=20..160:x2 --html page.html
  gpusim sweep app.gtrace --variant half:l2.size=25MiB,l2.slices=40 --variant next:config=h200
  gpusim sweep study.toml --slurm run --svg plots
)";

/// A bar on a terminal, and for a log a line now and then.
class ProgressReport {
 public:
  ProgressReport(const Plan& plan, std::size_t runs) : plan_(plan), runs_(runs) {}

  void update(const Progress& progress) {
    bar_.update(progress.instructions_done, progress.instructions_total);
  }

  void end(const sweep::Run& run, const std::optional<std::string>& failure) {
    const std::string line = fmt::format("{} of {}: {}{}", ++ended_, runs_, plan_.describe_run(run),
                                         failure ? " failed" : "");
    bar_.clear();
    if (failure || ProgressBar::Clock::now() >= next_line_) {
      next_line_ = ProgressBar::Clock::now() + kInterval;
      log_note(line);
    } else {
      log_detail(line);
    }
  }

 private:
  static constexpr std::chrono::seconds kInterval{10};

  const Plan& plan_;
  std::size_t runs_;
  std::size_t ended_ = 0;
  ProgressBar bar_ = progress_bar();
  ProgressBar::Clock::time_point next_line_ = ProgressBar::Clock::now() + kInterval;
};

std::string describe(const sweep::Work& work, const Store& store) {
  return fmt::format("{}: {} to simulate, {} already in {}",
                     count_of(work.missing.size() + work.stored, "run"),
                     with_thousands(work.missing.size()), with_thousands(work.stored),
                     printable(store.folder().string()));
}

void simulate_missing(const Plan& plan, const Store& store, const sweep::Shard& shard,
                      unsigned threads) {
  const sweep::Work work = find_work(plan, store, shard);
  if (!work.missing.empty()) {
    store.open_for_writing();
  }
  log_note(describe(work, store));
  ProgressReport report(plan, work.missing.size());
  simulate_runs(plan, store, work.missing,
                {threads, std::bind_front(&ProgressReport::update, &report),
                 std::bind_front(&ProgressReport::end, &report)});
}

void list_missing(const Plan& plan, const Store& store, const sweep::Shard& shard) {
  const sweep::Work work = find_work(plan, store, shard);
  for (const sweep::Run& run : work.missing) {
    std::cout << plan.describe_run(run) << "\n";
  }
  log_note(describe(work, store));
}

bool has_runs_of_other_builds(const Store& store) {
  return std::ranges::any_of(store.builds(), [](const sweep::StoredBuild& build) {
    return !build.is_running && build.runs > 0;
  });
}

/// Returns the exit status.
int report_problems(const Results& results, const Store& store) {
  constexpr std::size_t kMostListed = 20;
  std::cout.flush();
  for (const std::string& warning : results.warnings()) {
    log_warning(warning);
  }
  const std::vector<std::string> problems = results.problems();
  for (std::size_t place = 0; place < std::min(problems.size(), kMostListed); ++place) {
    log_error(problems[place]);
  }
  if (problems.empty()) {
    return kExitDone;
  }
  log_error(fmt::format("{} of {} are left out; the others are written", problems.size(),
                        count_of(problems.size() + results.count(Status::Done), "run")));
  if (results.count(Status::Missing) > 0 && has_runs_of_other_builds(store)) {
    log_note("the store also has results of other builds of gpusim, which this one does not use");
  }
  return kExitFailed;
}

/// `scratch` is made if the user's cache cannot be written and this process alone needs the store.
Store store_from(const Arguments& arguments, std::optional<TemporaryFolder>& scratch) {
  if (const std::vector<std::string> folders = arguments.values("store"); !folders.empty()) {
    // Only the first is written, and so made; a merge writes none.
    for (std::size_t place = arguments.has("merge") ? 0 : 1; place < folders.size(); ++place) {
      if (std::error_code unreadable; !fs::is_directory(folders[place], unreadable)) {
        throw InputError("there is no store to read at " + quote(folders[place]));
      }
    }
    return Store({folders.begin(), folders.end()});
  }
  try {
    Store store({Store::usual_folder()});
    store.open_for_writing();
    return store;
  } catch (const InputError& error) {
    const std::string advice = fmt::format("{}; --store names another folder", error.what());
    if (arguments.has("slurm") || arguments.has("shard") || arguments.has("merge")) {
      throw InputError(advice);
    }
    log_warning(advice);
    return Store({scratch.emplace().path()});
  }
}

int run(const Arguments& arguments) {
  arguments.refuse_together("slurm", {"shard", "merge", "dry-run"});
  arguments.refuse_together("merge", {"shard", "dry-run"});
  const std::optional<std::string> slurm = slurm_action_from(arguments);
  const sweep::Shard shard = sweep::Shard::parse(arguments.value("shard").value_or("1/1"));
  const unsigned threads = threads_from(arguments);
  const Plan plan = make_plan(study_from(arguments));
  const SweepOutputs outputs(arguments, plan);
  std::optional<TemporaryFolder> scratch;
  const Store store = store_from(arguments, scratch);

  if (arguments.has("dry-run")) {
    list_missing(plan, store, shard);
    return kExitDone;
  }
  if (slurm) {
    const int status = use_slurm(arguments, plan, store);
    if (!slurm_action_collects(*slurm)) {
      return status;
    }
  } else if (!arguments.has("merge")) {
    simulate_missing(plan, store, shard, threads);
  }
  const Results results(plan, store, shard);
  outputs.write(results);
  return report_problems(results, store);
}

}  // namespace

Subcommand sweep_subcommand() {
  const Options running = {
      as_output({"store", "FOLDER", "where finished runs are kept (default ~/.cache/gpusim/sweep)",
                 true}),
      {"dry-run", "", "check every point, and list the runs that are missing"},
  };
  const Options cluster = {
      {"shard", "I/N", "do only the Ith of N shares of the runs, from 1"},
      {"merge", "", "simulate nothing, and write what the shards have stored"},
  };
  return {
      .name = "sweep",
      .summary = "ask what if: simulate many configs, and plot the speed-ups",
      .usage = "TRACE...|STUDY.toml [OPTIONS]",
      .description = kDescription,
      .options = study_options() + sweep_output_options() + simulation_options() + running +
                 under_heading("For a cluster", cluster + slurm_options()) + import_options(),
      .least_operands = 1,
      .most_operands = Subcommand::kAnyNumber,
      .run = run,
  };
}

}  // namespace gpusim::cli
