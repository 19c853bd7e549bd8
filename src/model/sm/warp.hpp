#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/choose.hpp"
#include "sim/time.hpp"
#include "sm/launch.hpp"
#include "sm/scoreboard.hpp"
#include "stats/counters.hpp"
#include "trace/warp_stream.hpp"

namespace gpusim {

/// Until when a warp must wait, why, and which instruction is to blame.
struct Wait {
  Cycle until = 0;
  std::uint32_t blamed = 0;
  Stall reason = Stall::Arithmetic;

  /// A stall is attributed to whichever cause ends last.
  void extend(Cycle cycle, Stall why, std::uint32_t instruction) {
    const bool longer = cycle > until;
    until = std::max(cycle, until);
    blamed = choose(longer, instruction, blamed);
    reason = choose(longer, why, reason);
  }

  void extend(const Wait& other) { extend(other.until, other.reason, other.blamed); }
};

/// A warp's asynchronous copies, in the groups that it commits them in.
class CopyGroups {
 public:
  /// Returns the copy's group.
  std::uint8_t start_copy() {
    ++unfinished_[open_];
    return open_;
  }
  void finish_copy(std::uint8_t group, const Wait& finish) {
    --unfinished_[group];
    last_finish_.extend(finish);
  }
  void commit() { open_ = static_cast<std::uint8_t>((open_ + 1) % kGroups); }

  /// Whether all committed groups but the newest `pending` have finished.
  bool finished(unsigned pending) const {
    for (unsigned age = pending + 1; age < kGroups; ++age) {
      if (unfinished_[(open_ + kGroups - age) % kGroups] != 0) {
        return false;
      }
    }
    return true;
  }

  const Wait& last_finish() const { return last_finish_; }

 private:
  /// Older groups share the counts of newer ones, but no real pipeline is this deep.
  static constexpr std::uint8_t kGroups = 16;

  Wait last_finish_;
  std::array<std::uint16_t, kGroups> unfinished_{};
  std::uint8_t open_ = 0;
};

/// What a warp has under way in Hopper's asynchronous units.
struct AsyncState {
  std::uint32_t work = 0;  ///< Bulk copies, products, waits and arrivals that have yet to end.
  std::uint32_t product_groups = 0;  ///< Committed and unfinished.
  std::uint32_t blocking_waits = 0;
  std::uint32_t cluster_phases = 0;  ///< How often it has arrived at the cluster barrier.
  std::uint32_t warpgroup_syncs = 0;
  std::uint32_t registers = 0;        ///< For each thread.
  std::uint16_t cp_async_copies = 0;  ///< Unfinished.
  /// Counts its arrivals that wait for cp.async, so that each knows which copies came before it.
  std::uint8_t copy_epoch = 0;
};

/// One of an SM's warp slots.
struct Warp {
  enum class State : std::uint8_t {
    Idle,       ///< The slot is empty.
    Scheduled,  ///< Its scheduler knows when it can issue.
    Asleep,     ///< Its next instruction waits for the memory system, or for the primary kernel.
    AtBarrier,
    Suspended,  ///< Its last instruction waits for an asynchronous unit, or for other warps.
    Draining,   ///< It has issued its last instruction, and some accesses are still in the SM.
  };

  // All before the stream fits in one of the host's cache lines, with the small fields in the
  // padding at the end of each Wait.
  [[no_unique_address]] Wait wait;
  State state = State::Idle;
  std::uint8_t scheduler = 0;
  std::uint8_t index_in_scheduler = 0;
  /// Its last shared or constant access, which must complete before it exits.
  [[no_unique_address]] Wait on_chip_done;
  std::uint8_t index_in_block = 0;
  bool has_triggered = false;
  bool needs_flush = false;  ///< For the fence that it is at.
  Residency* kernel = nullptr;
  Cycle accounted_until = 0;
  std::uint32_t code_line = 0;
  std::uint32_t last_instruction = 0;
  LoadCount accesses = 0;  ///< In the LSU.
  /// Writes that the L2 has yet to acknowledge. They may outlive the warp that made them.
  std::uint16_t unacknowledged = 0;
  std::uint16_t index = 0;  ///< Among the SM's warps.
  std::uint16_t block = 0;

  WarpStream stream;
  CopyGroups copies;
  AsyncState async;
};

}  // namespace gpusim
