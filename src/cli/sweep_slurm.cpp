#include "cli/sweep_slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/standard_output.hpp"
#include "gpusim/error.hpp"
#include "sweep/slurm.hpp"

namespace gpusim::cli {
namespace {

using sweep::SlurmStatus;
using sweep::Stage;

std::size_t most_tasks_from(const Arguments& arguments) {
  constexpr std::uint32_t kMostTasks = 1'000'000;
  return arguments.number("tasks", 1, kMostTasks).value_or(kMostTasks);
}

std::string tally_of(const SlurmStatus& status) {
  return fmt::format("{}: {} done, {} running, {} queued, {} failed, {} not submitted",
                     count_of(status.done + status.unfinished.size(), "run"), status.done,
                     status.runs_at(Stage::Running).size(), status.runs_at(Stage::Queued).size(),
                     status.runs_at(Stage::Failed).size(),
                     status.runs_at(Stage::NotSubmitted).size());
}

int show_status(const SlurmStatus& status, const sweep::Plan& plan, const sweep::Store& store) {
  std::cout << tally_of(status) << "\n";
  for (const sweep::UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Failed) {
      std::cout << fmt::format("{} failed: {}\n", plan.describe_run(each.run), each.failure);
    }
  }
  if (status.runs_at(Stage::Failed).empty()) {
    return kExitDone;
  }
  std::cout << fmt::format("The logs are in {}; --slurm resubmit tries these again.\n",
                           printable(store.slurm_folder().string()));
  return kExitFailed;
}

void submit_runs(const Arguments& arguments, const sweep::Plan& plan, const sweep::Store& store,
                 const SlurmStatus& status, Stage stage) {
  const std::vector<sweep::Run> runs = status.runs_at(stage);
  if (runs.empty()) {
    log_note("nothing to submit; " + tally_of(status));
    return;
  }
  store.open_for_writing();
  submit_to_slurm(plan, store, runs, most_tasks_from(arguments), [](const sweep::JobArray& array) {
    log_note(fmt::format("submitted job {}: {} in {}", array.job, count_of(array.runs, "run"),
                         count_of(array.tasks, "task")));
  });
}

SlurmStatus wait_for_jobs(const sweep::Plan& plan, const sweep::Store& store) {
  // Often at first, for short sweeps, and then seldom, to spare a busy controller.
  constexpr std::chrono::milliseconds kLongestPause{30'000};
  std::chrono::milliseconds pause{500};
  ProgressBar bar = progress_bar();
  SlurmStatus status = ask_slurm(plan, store);
  for (const std::size_t awaited = status.active(); status.active() > 0;) {
    bar.update(awaited - std::min(awaited, status.active()), awaited);
    std::this_thread::sleep_for(pause);
    pause = std::min(pause + pause / 10, kLongestPause);
    status = ask_slurm(plan, store);
  }
  return status;
}

/// A task that was killed could not say so itself.
void mark_lost_runs(const SlurmStatus& status, const sweep::Store& store) {
  for (const sweep::UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Failed) {
      store.set_mark(each.run, sweep::Store::Mark::Failure, each.failure);
    }
  }
}

}  // namespace

Options slurm_options() {
  return {
      {"slurm", "ACTION",
       "submit, status, collect, resubmit, cancel, or run: submit, wait, collect"},
      {"sbatch", "OPTION", "for sbatch, without its dashes: partition=short", true},
      {"tasks", "N", "share the runs between N of Slurm's tasks (default: one each)"},
  };
}

std::optional<std::string> slurm_action_from(const Arguments& arguments) {
  std::optional<std::string> action =
      arguments.choice("slurm", {"submit", "status", "collect", "resubmit", "cancel", "run"});
  for (const std::string_view option : {"sbatch", "tasks"}) {
    if (!action && arguments.has(option)) {
      throw InputError(fmt::format("--{} goes with --slurm", option));
    }
  }
  most_tasks_from(arguments);
  return action;
}

bool slurm_action_collects(const std::string& action) {
  return action == "collect" || action == "run";
}

int use_slurm(const Arguments& arguments, const sweep::Plan& plan, const sweep::Store& store) {
  const std::string action = arguments.required("slurm");
  SlurmStatus status = ask_slurm(plan, store);
  if (action == "status") {
    return show_status(status, plan, store);
  }
  if (action == "cancel") {
    cancel_in_slurm(status);
    log_note("cancelled " + count_of(status.active(), "run"));
  } else if (action != "collect") {
    submit_runs(arguments, plan, store, status,
                action == "resubmit" ? Stage::Failed : Stage::NotSubmitted);
  }
  if (action == "run") {
    status = wait_for_jobs(plan, store);
  } else if (action.ends_with("submit")) {
    log_note("the same command with --slurm status follows it, and --slurm collect writes results");
  }
  if (slurm_action_collects(action)) {
    log_note(tally_of(status));
    mark_lost_runs(status, store);
  }
  return kExitDone;
}

}  // namespace gpusim::cli
