// Finished runs, kept so that a killed or widened sweep does only what is missing.
//
// A run is one file, FOLDER/EXECUTABLE/KEY.result, which appears whole or not at all. So any number
// of processes and machines can share a folder, and two folders merge by being copied together.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/program.hpp"
#include "gpusim/results.hpp"
#include "sweep/plan.hpp"

namespace gpusim::sweep {

struct StoredRun {
  /// Each one's metrics, occupancy limit, bottleneck and notes; not its instructions.
  std::vector<KernelResult> kernels;
  ProgramResult program;  ///< Its time and its notes.
};

/// What a store holds for one build of gpusim.
struct StoredBuild {
  std::filesystem::path folder;
  bool is_running = false;  ///< Whether it is this executable's.
  std::uint64_t runs = 0;
  std::uint64_t bytes = 0;
};

class Store {
 public:
  /// What is known of a run that has no result.
  enum class Mark : std::uint8_t {
    Failure,  ///< Why it failed when it was last tried.
    Task,     ///< The Slurm task that it was last given to.
  };

  /// gpusim/sweep in the user's cache. Throws InputError if the user has no home.
  static std::filesystem::path usual_folder();

  /// Reads from all of the folders and writes to the first. Only the results of the executable
  /// that is running are seen: any change to the program might change them.
  explicit Store(std::vector<std::filesystem::path> folders);

  const std::filesystem::path& folder() const { return folders_.front(); }
  /// The part of folder() that is this executable's.
  std::filesystem::path own_folder() const { return folder() / executable_; }
  /// Makes that folder. Throws InputError if it cannot be written.
  void open_for_writing() const;
  /// Where Slurm's scripts and logs go.
  std::filesystem::path slurm_folder() const;
  /// A folder with anything in it that a sweep does not write is not taken for a build's.
  std::vector<StoredBuild> builds() const;

  /// False too if its file is damaged.
  bool has(const Run& run) const { return read_result(run).has_value(); }
  std::optional<StoredRun> load(const Run& run, const Workload& workload) const;
  /// `lines` are from encode(): one for each kernel, and then the program's.
  void save(const Run& run, const std::string& lines) const;
  static std::string encode(const KernelResult& result);
  static std::string encode(const ProgramResult& program);

  std::optional<std::string> mark(const Run& run, Mark kind) const;
  void set_mark(const Run& run, Mark kind, const std::string& text) const;
  void clear_mark(const Run& run, Mark kind) const;

 private:
  std::optional<std::string> read_result(const Run& run) const;

  std::vector<std::filesystem::path> folders_;
  std::string executable_;
};

}  // namespace gpusim::sweep
