// Simulates traces on many configs, as `gpusim sweep` does.
//
//   sweep::Study study;
//   study.add_trace("app.gtrace");
//   study.vary("l2.size", {"10MiB..50MiB:20MiB"});
//   const sweep::Results results = sweep::run_sweep(sweep::make_plan(study));
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/log.hpp"
#include "gpusim/sweep_plan.hpp"
#include "gpusim/terminal.hpp"
#include "gpusim/totals.hpp"

namespace gpusim::sweep {

/// Why a run failed; nothing if it succeeded.
using RunFailure = std::optional<std::string>;
using OnProgress = std::function<void(const Progress&)>;

/// One run, as SweepOptions::isolate gets it.
struct RunTask {
  /// Simulates the run and puts its result in the store. It may be called in another process.
  std::function<RunFailure(const OnProgress&)> simulate;
  // These two are for the sweep's own process. They throw if the sweep is to stop.
  OnProgress on_progress;
  std::function<void(const RunFailure&)> on_end;
};

struct RunEnd {
  Run run;
  RunFailure failure;
  std::size_t ended = 0;  ///< With this one.
  std::size_t total = 0;  ///< The runs that were missing at the start.
};

struct SweepOptions {
  /// Where finished runs are kept. All are read and the first is written. With none, it is
  /// default_store(), or a temporary folder if that cannot be written and nothing else shares it.
  std::vector<std::filesystem::path> stores;
  Shard shard;
  unsigned threads = 0;  ///< In all; 0 takes every core. Results do not depend on it.

  Log log;
  // These two are called on any thread, but on one at a time. If `on_progress` throws, the sweep
  // stops and throws the same; the runs that were finished stay in the store.
  OnProgress on_progress = [](const Progress&) {};
  std::function<void(const RunEnd&)> on_run_end = [](const RunEnd&) {};
  /// If given, it does the tasks, starting them in order and `at_once` at a time. It is called on
  /// the caller's thread while the library has no other, so it may fork. The gpusim program does
  /// each task in a child process, so that a crash costs one run rather than the sweep.
  std::function<void(const std::vector<RunTask>&, unsigned at_once)> isolate;
};

enum class Status : std::uint8_t { Done, Failed, Missing, OtherShard };

/// "done", "failed", "missing" or "other shard".
std::string_view name_of(Status status);

struct Outcome {
  Status status = Status::Missing;
  std::string error;  ///< If it failed.
  // The rest are of a run that is done.
  WorkloadTotals totals;
  double program_time_us = 0;
  double time_us = 0;    ///< The kernels' or the program's, as the study's timing has it.
  bool complete = true;  ///< If not, that time is unknown and the run has no speed-up.
  // If those times are estimates.
  std::optional<Interval> program_time_interval;
  std::optional<Interval> time_interval;
  double program_energy_uj = 0;
};

/// One kernel of a finished run.
struct KernelRow {
  KernelResult result;
  std::optional<double> speedup;
  std::optional<Interval> speedup_interval;  ///< If either time is an estimate.
};

/// Between two neighbouring values of a key, or the baseline and another choice.
struct BottleneckMove {
  std::size_t workload = 0;
  std::size_t axis = 0;
  std::size_t from = 0;  ///< A point.
  std::size_t to = 0;
};

class Store;

/// What a sweep found. It is always read from the store, so it is the same however the runs were
/// shared out, interrupted or ordered.
class Results {
 public:
  /// For the library's own use.
  Results(Plan plan, const Store& store, const Shard& shard);

  const Plan& plan() const { return plan_; }
  const Outcome& at(std::size_t workload, std::size_t point) const {
    return outcomes_[plan_.run_at(workload, point)];
  }
  const Outcome& at(const Run& run) const { return at(run.workload, run.point); }
  std::size_t count(Status status) const;
  /// Read again from the store, as all of them might not fit in memory. Empty unless it is done.
  std::vector<KernelRow> kernels(const Run& run) const;

  /// The baseline's time over the point's.
  std::optional<double> speedup(std::size_t workload, std::size_t point) const;
  /// Their geometric mean; nothing unless every workload has one, since a failure would bias it.
  std::optional<double> mean_speedup(std::size_t point) const;
  // Those two figures' intervals, if they are estimates.
  std::optional<Interval> speedup_interval(std::size_t workload, std::size_t point) const;
  std::optional<Interval> mean_speedup_interval(std::size_t point) const;
  /// Along each axis: first with the others at the baseline, and then the moves that occur only
  /// with other values of theirs.
  std::vector<BottleneckMove> bottleneck_moves() const;
  /// "triad: from DRAM bandwidth at l2.size=10MiB to latency at 20MiB".
  std::string describe_move(const BottleneckMove& move) const;

  /// What a reader must know before trusting the figures, each said once.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// A line for each run that failed or is missing.
  std::vector<std::string> problems() const;
  /// "l2.size=50MiB (h100)".
  std::string describe_baseline() const;
  /// A sentence that names the presets that are not validated against hardware, or empty.
  std::string unvalidated_presets() const;
  /// Sentences on how much a sampled study simulated; empty for an exact one.
  std::string describe_sampling() const;
  /// Whether the store has runs of another build of gpusim, which this one does not use.
  bool store_has_other_builds() const;

 private:
  Outcome read(const Run& run);
  void warn_of(const std::vector<Note>& notes, const Workload& workload);

  Plan plan_;
  std::shared_ptr<const Store> store_;
  std::vector<Outcome> outcomes_;  ///< In the order of the plan's runs.
  std::vector<std::string> warnings_;
};

// These throw InputError if a store cannot be used. A run that fails is a result, not an error.

/// Simulates the shard's runs that the store lacks, and keeps each as soon as it ends.
Results run_sweep(const Plan& plan, const SweepOptions& options = {});
/// The runs that run_sweep() would simulate.
std::vector<Run> missing_runs(const Plan& plan, const SweepOptions& options = {});
/// Simulates nothing, and reads what every shard has stored.
Results merge_shards(const Plan& plan, const SweepOptions& options = {});

// The outputs of `gpusim sweep`. None holds a date or a timing of the host.

std::string summary_of(const Results& results, const Style& style = {});
/// A row for each trace, point and kernel that has a result.
void write_kernel_csv(std::ostream& out, const Results& results);
/// A row for each trace and point, with or without one.
void write_workload_csv(std::ostream& out, const Results& results);
void write_json(std::ostream& out, const Results& results);
/// An offline page with the plots and a table of the runs.
void write_page(std::ostream& out, const Results& results);

struct Plot {
  std::string_view kind;  ///< "speedup", "bars", "heat", "bottleneck" or "metric".
  std::string file;       ///< A plain name that no other plot has, such as "bars-l2.size.svg".
  std::string label;      ///< What tells it from the others of its kind.
  std::string svg;
};

/// Each shows one or two axes, with the others at the baseline.
std::vector<Plot> plots_of(const Results& results);
/// The metrics that are plotted: the study's, or else those of a few common ones that change.
std::vector<std::string> plotted_metrics(const Results& results);

/// What a store holds for one build of the simulator. Removing the folder removes those runs.
struct StoredBuild {
  std::filesystem::path folder;
  bool is_current = false;  ///< Whether it is this library's build.
  std::uint64_t runs = 0;
  std::uint64_t bytes = 0;
};

/// gpusim/sweep in the user's cache. Throws InputError if the user has no home.
std::filesystem::path default_store();
/// A folder that holds anything which a sweep does not write is left out.
std::vector<StoredBuild> stored_builds(const std::filesystem::path& store);

}  // namespace gpusim::sweep
