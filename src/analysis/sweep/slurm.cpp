#include "gpusim/slurm.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <set>
#include <stdexcept>
#include <thread>

#include "base/lists.hpp"
#include "base/output_file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "render/wording.hpp"
#include "sweep/digest.hpp"
#include "sweep/store.hpp"

namespace gpusim::sweep {
namespace {

/// The runs that one task of a job array does in turn.
using Task = std::vector<Run>;

/// Keeps a script well under the size that Slurm accepts, however long an array may be.
constexpr std::size_t kLongestArray = 1000;

std::string run_slurm_command(const std::vector<std::string>& words) {
  auto [succeeded, output] = run_tool(words);
  if (!succeeded) {
    std::ranges::replace(output, '\n', ' ');
    throw std::runtime_error(fmt::format("{} failed: {}", words.front(), printable(trim(output))));
  }
  return output;
}

/// The state of each of this user's tasks that Slurm still remembers.
std::map<std::string, std::string> task_states() {
  const std::string queue =
      run_slurm_command({"squeue", "--noheader", "--all", "--array", "--states=all",
                         fmt::format("--user={}", ::getuid()), "--format=%i %T"});
  std::map<std::string, std::string> states;
  for (const std::string_view line : split(queue, '\n')) {
    if (const std::vector<std::string_view> words = split_words(line); words.size() == 2) {
      states.emplace(words[0], words[1]);
    }
  }
  return states;
}

bool is_final(std::string_view state) {
  constexpr std::array kFinal{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                              "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(kFinal, state) != kFinal.end();
}

UnfinishedRun locate(const Run& run, const Store& store,
                     const std::map<std::string, std::string>& states) {
  const std::string task = store.mark(run, Store::Mark::Task).value_or("");
  if (const std::optional<std::string> failure = store.mark(run, Store::Mark::Failure)) {
    return {run, Stage::Failed, task, *failure};
  }
  if (task.empty()) {
    return {run, Stage::NotSubmitted};
  }
  const auto state = states.find(task);
  if (state != states.end() && !is_final(state->second)) {
    return {run, state->second == "PENDING" ? Stage::Queued : Stage::Running, task};
  }
  return {run, Stage::Failed, task,
          fmt::format("task {} ended{} without its result", printable(task),
                      state == states.end() ? "" : " as " + printable(state->second))};
}

/// As one word that the shell does nothing with.
std::string shell_word(std::string_view text) {
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string option_word(std::string_view option, std::string_view value) {
  return fmt::format(" --{}={}", option, shell_word(value));
}

std::string options_of_study(const Study& study, const Store& store) {
  std::string words = option_word("store", std::filesystem::absolute(store.folder()).string()) +
                      option_word("caches", gpusim::name_of(study.caches));
  for (const std::string& choice : study.kernels) {
    words += option_word("kernel", choice);
  }
  for (const auto& [option, number] :
       {std::pair{"bytes", study.import.bytes}, std::pair{"lanes", study.import.lanes},
        std::pair{"warps", study.import.warps}}) {
    words += number ? option_word(option, std::to_string(*number)) : "";
  }
  return words + (study.import.columns ? option_word("columns", *study.import.columns) : "");
}

std::string arguments_of_run(const Plan& plan, const Run& run) {
  const TracePath& trace = plan.workloads[run.workload].source;
  if (!std::filesystem::is_regular_file(trace.path) && !std::filesystem::is_directory(trace.path)) {
    throw InputError(
        fmt::format("a job cannot read the trace {}; put it in a file", quote(trace.written)));
  }
  const Config& config = plan.points[run.point].config;
  std::string words = shell_word(std::filesystem::absolute(trace.path).string()) +
                      option_word("config", config.preset());
  for (const std::string& assignment : overrides_of(config)) {
    words += option_word("set", assignment);
  }
  return words;
}

/// A shell script that does the task named by $SLURM_ARRAY_TASK_ID. Each run is a sweep of one
/// point, spelt out in full, so that study and config files can be edited while jobs wait.
std::string job_script(const std::filesystem::path& program, const Plan& plan, const Store& store,
                       std::span<const Task> tasks) {
  std::string script =
      fmt::format(R"(#!/bin/sh
# Written by gpusim sweep.
status=0
sweep() {{
  {} sweep{} --threads="${{SLURM_CPUS_PER_TASK:-1}}" "$@" || status=1
}}
case $SLURM_ARRAY_TASK_ID in
)",
                  shell_word(program.string()), options_of_study(plan.study, store));
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    script += fmt::format("{})\n", task);
    for (const Run& run : tasks[task]) {
      script += fmt::format("  sweep {}\n", arguments_of_run(plan, run));
    }
    script += "  ;;\n";
  }
  return script + "esac\nexit $status\n";
}

/// The number that follows a name in Slurm's config, as in "MaxArraySize = 1001".
std::optional<std::uint64_t> number_after(std::string_view config, std::string_view name) {
  const std::size_t start = config.find(name);
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = trim(config.substr(config.find('=', start) + 1));
  return parse_unsigned(rest.substr(0, rest.find_first_not_of("0123456789")));
}

std::size_t longest_array() {
  const std::string config = run_slurm_command({"scontrol", "show", "config"});
  std::size_t longest = kLongestArray;
  for (const std::string_view limit : {"MaxArraySize", "max_array_tasks"}) {
    longest = std::min<std::size_t>(longest, number_after(config, limit).value_or(longest));
  }
  if (longest == 0) {
    throw std::runtime_error("this cluster allows no job arrays; give each job a --shard instead");
  }
  return longest;
}

/// Slurm reads % in the path of a log as the start of a symbol.
std::string log_pattern(const std::filesystem::path& folder) {
  if (folder.string().find('\\') != std::string::npos) {
    throw InputError(fmt::format("Slurm cannot write logs under '{}', as it has a backslash",
                                 printable(folder.string())));
  }
  return replace_all(folder.string(), "%", "%%") + "/%A_%a.log";
}

/// Returns the job's number.
std::string submit_array(const Plan& plan, const Store& store, const std::string& script,
                         std::size_t tasks) {
  const std::filesystem::path path = store.slurm_folder() / (digest_of(script) + ".sh");
  write_file(path, script);

  std::vector<std::string> words{"sbatch", "--job-name=gpusim-sweep", "--ignore-pbs"};
  for (const std::string& option : plan.study.sbatch) {
    words.push_back(option.starts_with('-') ? option : "--" + option);
  }
  append_range(words, {"--parsable", fmt::format("--array=0-{}", tasks - 1),
                       "--output=" + log_pattern(store.slurm_folder()), path.string()});
  // The line is JOB or JOB;CLUSTER, and a site may add notices round it.
  const std::string output = run_slurm_command(words);
  for (const std::string_view line : split(output, '\n')) {
    if (const std::string_view job = split(line, ';').front(); parse_unsigned(job)) {
      return std::string(job);
    }
  }
  throw std::runtime_error("sbatch named no job: " + quote(output));
}

}  // namespace

std::vector<Run> SlurmStatus::runs_at(Stage stage) const {
  std::vector<Run> runs;
  for (const UnfinishedRun& each : unfinished) {
    if (each.stage == stage) {
      runs.push_back(each.run);
    }
  }
  return runs;
}

std::size_t SlurmStatus::active() const {
  return runs_at(Stage::Running).size() + runs_at(Stage::Queued).size();
}

std::string SlurmStatus::tally() const {
  return fmt::format("{}: {} done, {} running, {} queued, {} failed, {} not submitted",
                     count_of(done + unfinished.size(), "run"), done,
                     runs_at(Stage::Running).size(), runs_at(Stage::Queued).size(),
                     runs_at(Stage::Failed).size(), runs_at(Stage::NotSubmitted).size());
}

SlurmStatus slurm_status(const Plan& plan, const SweepOptions& options) {
  const Store store = Store::open(options, Store::Use::Shared);
  // The queue is read first, so a task that ends in between has left its result and is not taken
  // for lost.
  const std::map<std::string, std::string> states = task_states();
  const Work work = store.find_work(plan);
  SlurmStatus status{.done = work.stored, .logs = store.slurm_folder()};
  for (const Run& run : work.missing) {
    status.unfinished.push_back(locate(run, store, states));
  }
  return status;
}

std::vector<std::string> slurm_submit(const Plan& plan, const SubmitOptions& submit,
                                      const SweepOptions& options) {
  if (submit.program.empty() || submit.most_tasks == 0) {
    throw InputError("submitting needs the path of the gpusim program, and at least one task");
  }
  const SlurmStatus status = slurm_status(plan, options);
  const std::vector<Run> runs =
      status.runs_at(submit.resubmit ? Stage::Failed : Stage::NotSubmitted);
  if (runs.empty()) {
    options.log.note("nothing to submit; " + status.tally());
    return {};
  }
  const Store store = Store::open(options, Store::Use::Shared);
  store.open_for_writing();
  std::filesystem::create_directories(store.slurm_folder());
  std::vector<Task> tasks(std::min(runs.size(), submit.most_tasks));
  for (std::size_t place = 0; place < runs.size(); ++place) {
    tasks[place % tasks.size()].push_back(runs[place]);
    store.clear_mark(runs[place], Store::Mark::Failure);
  }

  std::vector<std::string> jobs;
  const std::size_t longest = longest_array();
  for (std::size_t first = 0; first < tasks.size(); first += longest) {
    const auto part = std::span(tasks).subspan(first, std::min(longest, tasks.size() - first));
    jobs.push_back(
        submit_array(plan, store, job_script(submit.program, plan, store, part), part.size()));
    std::size_t submitted = 0;
    for (std::size_t task = 0; task < part.size(); ++task) {
      for (const Run& run : part[task]) {
        store.set_mark(run, Store::Mark::Task, fmt::format("{}_{}", jobs.back(), task));
        ++submitted;
      }
    }
    options.log.note(fmt::format("submitted job {}: {} in {}", jobs.back(),
                                 count_of(submitted, "run"), count_of(part.size(), "task")));
  }
  return jobs;
}

std::size_t slurm_cancel(const Plan& plan, const SweepOptions& options) {
  const SlurmStatus status = slurm_status(plan, options);
  std::set<std::string> tasks;
  for (const UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Running || each.stage == Stage::Queued) {
      tasks.insert(each.task);
    }
  }
  if (!tasks.empty()) {
    std::vector<std::string> words{"scancel", "--quiet"};
    words.insert(words.end(), tasks.begin(), tasks.end());
    run_slurm_command(words);
  }
  return status.active();
}

void slurm_wait(const Plan& plan, const SweepOptions& options,
                const std::function<void(std::size_t, std::size_t)>& on_progress) {
  // Polls often at first, for short sweeps, and then seldom, to spare a busy controller.
  constexpr std::chrono::milliseconds kLongestPause{30'000};
  std::chrono::milliseconds pause{500};
  const std::size_t total = slurm_status(plan, options).active();
  for (std::size_t active = total; active > 0; active = slurm_status(plan, options).active()) {
    if (on_progress) {
      on_progress(total - std::min(total, active), total);
    }
    std::this_thread::sleep_for(pause);
    pause = std::min(pause + pause / 10, kLongestPause);
  }
}

Results slurm_collect(const Plan& plan, const SweepOptions& options) {
  const SlurmStatus status = slurm_status(plan, options);
  const Store store = Store::open(options, Store::Use::Shared);
  options.log.note(status.tally());
  // A task that was killed could not record its failure itself.
  for (const UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Failed) {
      store.set_mark(each.run, Store::Mark::Failure, each.failure);
    }
  }
  return {plan, store, {}};
}

std::string status_as_text(const Plan& plan, const SlurmStatus& status) {
  std::string failures;
  for (const UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Failed) {
      failures += fmt::format("{} failed: {}\n", plan.describe_run(each.run), each.failure);
    }
  }
  if (!failures.empty()) {
    failures += fmt::format("The logs are in {}; --slurm resubmit tries these again.\n",
                            printable(status.logs.string()));
  }
  return status.tally() + "\n" + failures;
}

}  // namespace gpusim::sweep
