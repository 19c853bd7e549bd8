#include "sweep/slurm.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "base/output_file.hpp"
#include "base/process.hpp"
#include "base/read_text.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "sweep/digest.hpp"
#include "sweep/job_script.hpp"
#include "sweep/runner.hpp"

namespace gpusim::sweep {
namespace {

/// Keeps a script well under the size that Slurm accepts, however long an array may be.
constexpr std::size_t kLongestArray = 1000;

std::string slurm_says(const std::vector<std::string>& words) {
  const TemporaryFolder folder;
  const Command command{.words = words, .log = folder.path() / "log"};
  const ExitStatus status = run_command(command);
  std::string said = read_text(*command.log);
  if (status.code != 0) {
    std::ranges::replace(said, '\n', ' ');
    throw std::runtime_error(fmt::format("{} failed: {}", words.front(), printable(trim(said))));
  }
  return said;
}

/// The state of each of this user's tasks that Slurm still remembers.
std::map<std::string, std::string> task_states() {
  const std::string queue = slurm_says({"squeue", "--noheader", "--all", "--array", "--states=all",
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
  const std::string config = slurm_says({"scontrol", "show", "config"});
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
  std::string pattern;
  for (const char character : folder.string()) {
    pattern.append(character == '%' ? 2 : 1, character);
  }
  return pattern + "/%A_%a.log";
}

/// Returns the job's number.
std::string submit_array(const Plan& plan, const Store& store, std::span<const Task> tasks) {
  const std::string script = job_script(plan, store, tasks);
  const std::filesystem::path path = store.slurm_folder() / (digest_of(script) + ".sh");
  OutputFile file(path);
  file.stream() << script;
  file.commit();

  std::vector<std::string> words{"sbatch", "--job-name=gpusim-sweep", "--ignore-pbs"};
  for (const std::string& option : plan.study.sbatch) {
    words.push_back(option.starts_with('-') ? option : "--" + option);
  }
  words.insert(words.end(), {"--parsable", fmt::format("--array=0-{}", tasks.size() - 1),
                             "--output=" + log_pattern(store.slurm_folder()), path.string()});
  // The line is JOB or JOB;CLUSTER, and a site may add notices round it.
  const std::string said = slurm_says(words);
  for (const std::string_view line : split(said, '\n')) {
    if (const std::string_view job = split(line, ';').front(); parse_unsigned(job)) {
      return std::string(job);
    }
  }
  throw std::runtime_error("sbatch named no job: " + quote(said));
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

SlurmStatus ask_slurm(const Plan& plan, const Store& store) {
  // The queue first: a task that ends in between has then left its result, and is not taken as
  // lost.
  const std::map<std::string, std::string> states = task_states();
  const Work work = find_work(plan, store);
  SlurmStatus status{.done = work.stored};
  for (const Run& run : work.missing) {
    status.unfinished.push_back(locate(run, store, states));
  }
  return status;
}

void submit_to_slurm(const Plan& plan, const Store& store, const std::vector<Run>& runs,
                     std::size_t most_tasks, const std::function<void(const JobArray&)>& on_array) {
  std::vector<Task> tasks(std::min(runs.size(), most_tasks));
  for (std::size_t place = 0; place < runs.size(); ++place) {
    tasks[place % tasks.size()].push_back(runs[place]);
    store.clear_mark(runs[place], Store::Mark::Failure);
  }
  std::filesystem::create_directories(store.slurm_folder());
  const std::size_t longest = longest_array();
  for (std::size_t first = 0; first < tasks.size(); first += longest) {
    const auto part = std::span(tasks).subspan(first, std::min(longest, tasks.size() - first));
    JobArray array{submit_array(plan, store, part), part.size()};
    for (std::size_t task = 0; task < part.size(); ++task) {
      for (const Run& run : part[task]) {
        store.set_mark(run, Store::Mark::Task, fmt::format("{}_{}", array.job, task));
        ++array.runs;
      }
    }
    on_array(array);
  }
}

void cancel_in_slurm(const SlurmStatus& status) {
  std::set<std::string> tasks;
  for (const UnfinishedRun& each : status.unfinished) {
    if (each.stage == Stage::Running || each.stage == Stage::Queued) {
      tasks.insert(each.task);
    }
  }
  if (!tasks.empty()) {
    std::vector<std::string> words{"scancel", "--quiet"};
    words.insert(words.end(), tasks.begin(), tasks.end());
    slurm_says(words);
  }
}

}  // namespace gpusim::sweep
