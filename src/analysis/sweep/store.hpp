// Finished runs, kept so that a killed or widened sweep does only what is missing.
//
// A run is one file, FOLDER/BUILD/KEY.result, which appears whole or not at all. So any number
// of processes and machines can share a folder, and two folders merge by being copied together.
// BUILD is source_digest(): after any change to the simulator, every run is done again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/temporary_folder.hpp"
#include "gpusim/sweep.hpp"

namespace gpusim::sweep {

struct StoredRun {
  /// Each one's metrics, occupancy limit, bottleneck, notes and sampling; not its instructions.
  std::vector<KernelResult> kernels;
  ProgramResult
      program;  ///< Its time and that time's interval, its notes, and when its kernels ran.
};

/// What a shard has to do. Runs with the same key count as one.
struct Work {
  std::size_t stored = 0;
  std::vector<Run> missing;
};

class Store {
 public:
  /// What is known of a run that has no result.
  enum class Mark : std::uint8_t {
    Failure,  ///< Why it failed when it was last tried.
    Task,     ///< The Slurm task that it was last given to.
  };

  enum class Use : std::uint8_t {
    Alone,     ///< By this process, which can make do with a temporary folder.
    Shared,    ///< With other shards, or with Slurm's tasks.
    ReadOnly,  ///< Every folder must exist already.
  };

  /// The options' stores. Throws InputError.
  static Store open(const SweepOptions& options, Use use);

  const std::filesystem::path& folder() const { return folders_.front(); }
  /// The part of folder() that is this build's.
  std::filesystem::path own_folder() const;
  /// Makes that folder. Throws InputError if it cannot be written.
  void open_for_writing() const;
  /// Where Slurm's scripts and logs go.
  std::filesystem::path slurm_folder() const;
  bool has_other_builds() const;

  /// A run whose file is damaged counts as missing.
  Work find_work(const Plan& plan, const Shard& shard = {}) const;
  std::optional<StoredRun> load(const Run& run, const Workload& workload) const;
  /// `lines` are from encode(): one for each kernel, and then the program's.
  void save(const Run& run, const std::string& lines) const;
  static std::string encode(const KernelResult& result);
  static std::string encode(const ProgramResult& program);

  std::optional<std::string> mark(const Run& run, Mark kind) const;
  void set_mark(const Run& run, Mark kind, const std::string& text) const;
  void clear_mark(const Run& run, Mark kind) const;

 private:
  explicit Store(std::vector<std::filesystem::path> folders) : folders_(std::move(folders)) {}

  std::optional<std::string> read_result(const Run& run) const;

  std::vector<std::filesystem::path> folders_;
  std::shared_ptr<TemporaryFolder> temporary_;  ///< If that is the only folder.
};

}  // namespace gpusim::sweep
