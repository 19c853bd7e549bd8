#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sm/decoded.hpp"
#include "survey/loop_scout.hpp"

namespace gpusim {

/// Finds how far the warps of a software pipeline, which wait for each other at rings of mbarriers,
/// could skip. A warp may land where it has gone round each of its rings an even number of times,
/// which leaves their parities as they were. If every warp that is moving skips the same number of
/// waits, the kernel goes on as one with a shorter loop would.
class PipelineScout {
 public:
  /// `code` must outlive this.
  PipelineScout(const KernelReader& kernel, std::span<const Decoded> code);

  /// Each warp's position after the most waits that all can skip. Nothing if that is none, or if
  /// the warps do not wait equally often.
  std::optional<std::vector<std::uint64_t>> landings(std::span<const LoopScout::Warp> warps);

 private:
  using Landings = std::map<std::uint64_t, std::uint64_t>;  ///< Positions, by the waits skipped.

  Landings landings_of(const LoopScout::Warp& warp, std::uint64_t most_waits);
  void read_window(const LoopScout::Warp& warp);
  bool read_instruction();

  std::span<const Decoded> code_;
  StreamWalker walker_;
  WarpStream stream_;
  std::array<LaneAddresses, 2> sets_;
  std::array<LaneArray, 2> lanes_{};
  std::vector<bool> in_window_;  ///< By instruction, for the warp in hand.
};

}  // namespace gpusim
