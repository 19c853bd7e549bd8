// What the two ways of skipping within a launch have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "device/block_scheduler.hpp"
#include "device/memory_system.hpp"
#include "device/sampling/steady_state.hpp"
#include "sm/sm.hpp"
#include "survey/replay.hpp"

namespace gpusim {

/// The parts of the GPU that a sampled run reaches into, between windows.
struct SampledMachine {
  const GpuConfig& gpu;
  Launches& launches;
  BlockScheduler& block_scheduler;
  MemorySystem& memory;
  std::span<Sm* const> sms;

  std::vector<Sm::RunningWarp> running_warps(LaunchId launch) const;
  /// Warms the L2 as the launch `user` would. `running` must be under way.
  Replay::Sink warmer(LaunchId running, LaunchId user) const;
};

/// How much of the work before a skip's end is replayed, in times the L2's lines. Replacement is
/// only roughly by age, so it takes more than the capacity to displace everything.
constexpr double kWarmedCapacities = 1.5;

double lines_to_warm(const GpuConfig& gpu);
/// The lines that a stretch brings in. One that reuses a small set shows all of that set in a few
/// waves, and so counts for a share of those that it touches.
double lines_standing_for(const Stretch& stretch);
/// Replays the end of some of a launch's stretches, enough to bring in so many lines.
void warm_with_blocks(Replay& replay, const Survey& survey, std::uint64_t first_block,
                      std::uint64_t end_block, double lines);

/// A running launch, at the end of a window.
struct Moment {
  const SampledMachine& machine;
  LaunchId launch = 0;
  double cycle = 0;                    ///< Since its start, with what has been skipped.
  double tolerance = 0;                ///< For SteadyState::find().
  const Figures* last_rate = nullptr;  ///< That of the launch's last skip, if it has made any.
  /// The launch's figures so far, with what has been skipped.
  std::function<Figures()> totals;

  /// Whether the rate has changed since the last skip, and not merely as write-backs set in.
  bool has_changed_to(const Figures& rate) const;
  /// Warms the L2 with what `run` replays of the launch, and returns the dirty bytes that this
  /// adds.
  double warm(const Survey& survey, const std::function<void(Replay&)>& run) const;
};

/// How much of what is left a leap takes, unless it has a goal of its own.
constexpr double kLeapShare = 0.25;

/// How far to go at a rate that no earlier skip has confirmed, in lengths of its window.
double unconfirmed_reach(double windows_left);

/// Work that has just been skipped.
///
/// A launch takes long to reach its steady state: the L2 must fill, its warps must drift apart and
/// the clock must settle. So its first skip may be a *leap* over that time, at a rate that is only
/// roughly known, and is revised by what is measured after it. For as long as each skip finds the
/// rate changed, the next is a leap too.
struct Skip {
  SteadyRate rate;
  double instructions = 0;
  double doubt = 0;  ///< The share by which it may differ from what was measured.
  bool is_leap = false;
  bool in_loops = false;
  double dirty_bytes_added = 0;  ///< To the L2, by warming it.
};

}  // namespace gpusim
