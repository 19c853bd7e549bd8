#include "sweep/slurm_commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/environment.hpp"
#include "base/lists.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim::sweep {
namespace {

/// Keeps a script well under the size that Slurm accepts, however long an array may be.
constexpr std::size_t kLongestArray = 1000;

std::string failure_of(const std::string& program, std::string output) {
  std::ranges::replace(output, '\n', ' ');
  return fmt::format("{} failed: {}", program, printable(trim(output)));
}

/// For a command that does no harm if it is repeated. It does not get the variables that would
/// filter its jobs, change its format or send it to another cluster.
std::string ask(const std::string& cluster, std::vector<std::string> words) {
  constexpr unsigned kAttempts = 3;
  constexpr std::chrono::milliseconds kPause{500};
  if (!cluster.empty()) {
    words.insert(words.begin() + 1, "--clusters=" + cluster);
  }
  for (unsigned attempt = 1;; ++attempt) {
    const auto [succeeded, output] =
        run_tool(words, {"SQUEUE_", "SCANCEL_", "SCONTROL_", "SLURM_CLUSTERS="});
    // A list that could not be loaded must not be taken for an empty one, whatever the status.
    if (succeeded && output.find("slurm_load_jobs error") == std::string::npos) {
      return output;
    }
    if (attempt == kAttempts) {
      throw SlurmSilence(failure_of(words.front(), output));
    }
    std::this_thread::sleep_for(attempt * kPause);
  }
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

/// Slurm reads % in the path of a log as the start of a symbol.
std::string log_pattern(const std::filesystem::path& folder) {
  if (folder.string().find('\\') != std::string::npos) {
    throw InputError(fmt::format("Slurm cannot write logs under '{}', as it has a backslash",
                                 printable(folder.string())));
  }
  return replace_all(folder.string(), "%", "%%") + "/%A_%a.log";
}

/// The long name and the value of "--name=value", "--name value" or "-Xvalue".
std::pair<std::string, std::string> name_and_value(std::string_view option) {
  const bool is_short = !option.starts_with("--");
  const std::size_t end = std::min(is_short ? 2 : option.find_first_of("= "), option.size());
  const std::string_view value =
      trim(option.substr(std::min(end + (is_short ? 0 : 1), option.size())));
  static const std::map<std::string_view, std::string_view> long_names = {
      {"-a", "--array"},
      {"-M", "--clusters"},
      {"--cluster", "--clusters"},
      {"-Q", "--quiet"},
      {"-W", "--wait"}};
  const auto known = long_names.find(option.substr(0, end));
  return {std::string(known == long_names.end() ? option.substr(0, end) : known->second),
          std::string(value)};
}

/// The N of "0-99%N" or "%N".
std::optional<std::uint64_t> throttle_of(std::string_view array) {
  const std::size_t percent = array.find('%');
  return percent == std::string_view::npos ? std::nullopt
                                           : parse_unsigned(array.substr(percent + 1));
}

}  // namespace

SlurmId SlurmId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ';');
  return {std::string(parts.front()), parts.size() > 1 ? std::string(parts[1]) : ""};
}

std::string SlurmId::describe() const {
  return printable(cluster.empty() ? number : number + " on " + cluster);
}

SbatchOptions SbatchOptions::read(const std::vector<std::string>& options) {
  SbatchOptions read{.throttle = throttle_of(environment_variable("SBATCH_ARRAY_INX"))};
  std::string clusters = environment_variable("SBATCH_CLUSTERS");
  clusters = clusters.empty() ? environment_variable("SLURM_CLUSTERS") : clusters;
  for (const std::string& typed : options) {
    const std::string option = typed.starts_with('-') ? typed : "--" + typed;
    const auto [name, value] = name_and_value(option);
    if (name == "--array") {
      read.throttle = throttle_of(value);
      if (!read.throttle) {
        throw InputError(quote(typed) +
                         " cannot go to sbatch, since the sweep numbers its own tasks; array=%N "
                         "runs N at a time, and --tasks N packs the runs into N");
      }
    } else if (contains_word("--wait --quiet --wrap", name)) {
      throw InputError(quote(typed) +
                       " cannot go to sbatch, which must take the sweep's script and name its job "
                       "at once; --slurm run waits for it");
    } else if (name == "--clusters") {
      clusters = value;
      read.words.push_back(name + "=" + value);
    } else {
      read.words.push_back(option);
    }
  }
  if (!clusters.empty() && clusters != "all") {
    read.clusters =
        transformed(split(clusters, ','), [](std::string_view name) { return std::string(name); });
  }
  return read;
}

std::map<SlurmId, std::string> task_states(const std::set<std::string>& clusters) {
  std::map<SlurmId, std::string> states;
  for (const std::string& cluster : clusters) {
    const std::string queue =
        ask(cluster, {"squeue", "--noheader", "--all", "--array", "--states=all",
                      fmt::format("--user={}", ::getuid()), "--format=%i %T"});
    for (const std::string_view line : split(queue, '\n')) {
      if (const std::vector<std::string_view> words = split_words(line); words.size() == 2) {
        states.emplace(SlurmId{std::string(words[0]), cluster}, words[1]);
      }
    }
  }
  return states;
}

std::size_t longest_array(const SbatchOptions& options) {
  std::size_t longest = kLongestArray;
  for (const std::string& cluster :
       options.clusters.empty() ? std::vector<std::string>(1) : options.clusters) {
    const std::string config = ask(cluster, {"scontrol", "show", "config"});
    for (const std::string_view limit : {"MaxArraySize", "max_array_tasks"}) {
      longest = std::min<std::size_t>(longest, number_after(config, limit).value_or(longest));
    }
  }
  if (longest == 0) {
    throw std::runtime_error("this cluster allows no job arrays; give each job a --shard instead");
  }
  return longest;
}

SlurmId submit_array(const SbatchOptions& options, const std::filesystem::path& script,
                     std::size_t tasks) {
  // Of two equal options the later counts, so the user's own name or log overrides these.
  std::vector<std::string> words{"sbatch", "--job-name=gpusim-sweep", "--ignore-pbs",
                                 "--output=" + log_pattern(script.parent_path())};
  append_range(words, options.words);
  const std::string throttle = options.throttle ? fmt::format("%{}", *options.throttle) : "";
  append_range(words,
               {"--parsable", fmt::format("--array=0-{}{}", tasks - 1, throttle), script.string()});
  // It is not repeated, since a request that timed out may still have made a job.
  const auto [succeeded, output] = run_tool(words, {"SBATCH_WAIT="});
  if (!succeeded) {
    throw std::runtime_error(failure_of("sbatch", output));
  }
  // The line is JOB or JOB;CLUSTER, and a site may add notices round it.
  for (const std::string_view line : split(output, '\n')) {
    if (SlurmId job = SlurmId::parse(line); parse_unsigned(job.number)) {
      return job;
    }
  }
  throw std::runtime_error("sbatch named no job: " + quote(output));
}

void cancel_tasks(const std::set<SlurmId>& tasks) {
  std::map<std::string, std::vector<std::string>> by_cluster;
  for (const SlurmId& task : tasks) {
    by_cluster[task.cluster].push_back(task.number);
  }
  for (auto& [cluster, words] : by_cluster) {
    words.insert(words.begin(), {"scancel", "--quiet"});
    ask(cluster, words);
  }
}

}  // namespace gpusim::sweep
