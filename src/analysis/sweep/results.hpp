// What a sweep found. It always comes from the store, so it is the same however the runs were
// shared out, interrupted or ordered.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusim/totals.hpp"
#include "sweep/plan.hpp"
#include "sweep/store.hpp"

namespace gpusim::sweep {

enum class Status : std::uint8_t { Done, Failed, Missing, OtherShard };

/// "done", "failed", "missing" or "other shard".
std::string_view name_of(Status status);

struct Outcome {
  Status status = Status::Missing;
  std::string error;  ///< If it failed.
  // The rest are of a run that is done.
  WorkloadTotals totals;
  double program_time_us = 0;
  double time_us = 0;  ///< The kernels' or the program's, as the study's timing has it.
};

/// One kernel of a finished run.
struct KernelRow {
  KernelResult result;
  std::optional<double> speedup;
};

/// Between two neighbouring values of a key, or the baseline and another choice.
struct BottleneckMove {
  std::size_t workload = 0;
  std::size_t axis = 0;
  std::size_t from = 0;  ///< A point.
  std::size_t to = 0;
};

class Results {
 public:
  /// Both must outlive it.
  Results(const Plan& plan, const Store& store, const Shard& shard = {});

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
  /// Their geometric mean; nothing unless every workload has one, lest a failure flatter it.
  std::optional<double> mean_speedup(std::size_t point) const;
  /// Along each axis, with the others at the baseline.
  std::vector<BottleneckMove> bottleneck_moves() const;
  /// "triad: from DRAM bandwidth at l2.size=10MiB to latency at 20MiB".
  std::string describe_move(const BottleneckMove& move) const;

  /// What a reader must know before trusting the figures, each said once.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// A line for each run that failed or is missing.
  std::vector<std::string> problems() const;
  /// "l2.size=50MiB (h100)".
  std::string describe_baseline() const;
  /// A sentence that names them, or empty.
  std::string unvalidated_presets() const;

 private:
  Outcome read(const Run& run);
  void warn_of(const std::vector<Note>& notes, const Workload& workload);

  const Plan& plan_;
  const Store& store_;
  std::vector<Outcome> outcomes_;  ///< In the order of the plan's runs.
  std::vector<std::string> warnings_;
};

}  // namespace gpusim::sweep
