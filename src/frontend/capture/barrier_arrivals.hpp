// Decides the executions of BAR.ARV that depend on unknown values. It leaves no record, so a trial
// walk makes every such arrival, the barriers' counts choose among them, and a second walk makes
// only the chosen ones.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "capture/barrier_counts.hpp"
#include "capture/launch_records.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {

class BarrierArrivals {
 public:
  /// An arrival is known to both walks by the position of its lanes' next record, its place, and
  /// how many like it came before.
  using Key = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>;
  using Choices = std::map<Key, BarrierFields>;

  /// Without `chosen`, the walk is the trial.
  BarrierArrivals(const SlicedCode& code, std::optional<Choices> chosen);

  /// Those of the kernel's BAR.ARV.
  const std::vector<std::uint32_t>& places() const { return places_; }

  void start_warp();
  void wait(const Record& record);
  /// For a branch on an unknown value that has a way to the arrival and a way around it, both to
  /// the record `next`: whether to take the former.
  bool leads_to(std::uint32_t place, const Record& next);
  /// For an execution by lanes whose guards may hold. Nothing if it is taken not to happen.
  std::optional<BarrierFields> arrive(std::uint32_t place, const Record& next, BarrierUse use);
  void finish_block();

  /// How many blocks have arrivals in doubt.
  std::uint64_t doubtful_blocks() const { return doubtful_blocks_; }
  /// Whether the waits of some block do not add up with any choice of arrivals.
  bool has_failed() const { return has_failed_; }
  /// After the trial.
  Choices take_choices() { return std::move(choices_); }

 private:
  struct Candidate {
    Key key;
    std::size_t warp = 0;
    std::size_t use = 0;
  };

  const SlicedCode& code_;
  std::vector<std::uint32_t> places_;
  bool is_trial_;
  Choices choices_;
  std::uint64_t doubtful_blocks_ = 0;
  bool has_failed_ = false;

  // Of the present block.
  BlockBarrierUses uses_;
  std::vector<Candidate> candidates_;
  bool is_in_doubt_ = false;

  // Of the present warp.
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> repeats_;
  std::uint64_t guessed_before_ = 0;  ///< The record that the latest guess leads to.
};

}  // namespace gpusim::capture
