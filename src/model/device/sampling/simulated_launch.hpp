#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/sampling/block_skipper.hpp"
#include "device/sampling/leap.hpp"
#include "device/sampling/loop_skipper.hpp"

namespace gpusim {

/// A launch that a sampled run simulates, and the account of what it skips within it.
///
/// Skipped work takes no time on the GPU's clock. The command processor adds its estimated time to
/// the launch's end, which is sound because no other kernel runs beside this one.
class SimulatedLaunch {
 public:
  /// `survey` must outlive this. `tensor_load` is the mean that the SMs' clock has at its start.
  SimulatedLaunch(const GpuConfig& gpu, const Survey& survey, const Launch& launch,
                  double tensor_load);

  void end_window(const SampledMachine& machine, Cycle now);
  double skipped_cycles() const;
  double skipped_instructions() const { return skips_.empty() ? 0 : instructions_in(skipped_); }
  /// Of the report that it has completed.
  Deviations deviations(const LaunchReport& report) const;
  /// Adds the skipped work to the report of what was simulated.
  void complete(LaunchReport& report) const;

 private:
  Figures totals(const SampledMachine& machine, Cycle now) const;
  double unrevised_cycles() const { return skips_.empty() ? 0 : cycles_in(skipped_); }
  void add(const Skip& skip, double cycle);
  void advance_clocks(const SampledMachine& machine, const Skip& skip, Cycle now) const;
  std::string why_in_full() const;

  const Survey& survey_;
  const LaunchId id_;
  const bool is_async_;
  const double tensor_load_;
  std::optional<BlockSkipper> blocks_;
  std::optional<LoopSkipper> loops_;
  Figures skipped_;  ///< Without the revisions of leaps.
  Figures last_rate_;
  std::map<std::size_t, Leap> leaps_;  ///< By their places among the skips.
  /// When it would end if it kept the rate of its last skip, if that was in loops.
  std::optional<double> end_without_tail_;
  Deviations deviations_;
  std::vector<TimeSlice> skips_;  ///< Each starts at a cycle that counts the earlier ones.
};

/// One level slice of a timeline.
TimeSlice slice_of(const Figures& figures, std::uint64_t first_cycle);

}  // namespace gpusim
