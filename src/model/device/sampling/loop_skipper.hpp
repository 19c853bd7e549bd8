#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/sampling/skipper.hpp"
#include "device/sampling/warp_paces.hpp"
#include "survey/pipeline_scout.hpp"

namespace gpusim {

/// Skips iterations of long loops. While the same warps keep running, it measures how fast each
/// goes, and then moves each on by what it would execute in one and the same span of time.
class LoopSkipper {
 public:
  LoopSkipper(const GpuConfig& gpu, const Survey& survey, const Launch& launch);

  /// Whether the warps are long, and wait for each other only at barriers of the whole block or in
  /// a pipeline of mbarriers.
  static bool suits(const Survey& survey, const Launch& launch);

  std::optional<Skip> end_window(const Moment& now);
  /// Forgets what it has measured. To be called after any skip, its own included.
  void restart(double cycle);
  bool was_steady() const { return was_steady_; }

 private:
  using Positions = std::vector<std::uint64_t>;  ///< One for each of `warps_`.

  std::optional<Skip> skip_rounds(const Moment& now, PipelineScout& scout);
  std::optional<Skip> skip_iterations(const Moment& now);
  WarpPaces paces_since(std::size_t first_mark) const;
  std::vector<LoopScout::Warp> with_paces(std::span<const double> paces,
                                          std::size_t first_mark) const;
  std::optional<Positions> land(std::span<const LoopScout::Warp> warps, double windows);
  Skip skip(const Moment& now, SteadyRate rate, const Positions& landings);

  const Survey& survey_;
  LoopScout scout_;
  std::optional<PipelineScout> pipeline_scout_;  ///< In place of that, for asynchronous kernels.
  SteadyState steady_;
  std::vector<Sm::RunningWarp> warps_;
  std::vector<Positions> marks_;
  double next_try_ = 0;  ///< Scouting costs time, so a plan that failed is not soon tried again.
  bool is_too_short_to_leap_ = false;
  bool was_steady_ = false;
};

}  // namespace gpusim
