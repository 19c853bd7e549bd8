// Slurm's own commands, as their manuals describe them. Each function throws std::runtime_error
// with Slurm's words if its command fails.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpusim::sweep {

/// A query kept failing, as when the controller is busy or restarting.
class SlurmSilence : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A job or a task. Numbers are unique only within a cluster.
struct SlurmId {
  std::string number;   ///< "12" or "12_3".
  std::string cluster;  ///< Empty for the local one.

  /// From "12" or "12;cluster", as sbatch --parsable writes it.
  static SlurmId parse(std::string_view text);
  std::string text() const { return cluster.empty() ? number : number + ";" + cluster; }
  /// "12", or "12 on cluster".
  std::string describe() const;
  auto operator<=>(const SlurmId&) const = default;
};

/// The user's options for sbatch, together with the variables that stand for them.
struct SbatchOptions {
  std::vector<std::string> words;
  std::vector<std::string> clusters;      ///< Empty for the local one.
  std::optional<std::uint64_t> throttle;  ///< The N of --array=%N.

  /// Each may lack its dashes. Throws InputError for one that would defeat the sweep.
  static SbatchOptions read(const std::vector<std::string>& options);
};

/// The state of each of this user's tasks that these clusters still remember.
std::map<SlurmId, std::string> task_states(const std::set<std::string>& clusters);
/// The most tasks that an array may have, on whichever cluster takes it.
std::size_t longest_array(const SbatchOptions& options);
SlurmId submit_array(const SbatchOptions& options, const std::filesystem::path& script,
                     std::size_t tasks);
void cancel_tasks(const std::set<SlurmId>& tasks);

}  // namespace gpusim::sweep
