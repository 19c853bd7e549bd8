#pragma once

#include <algorithm>
#include <cstdint>

#include "base/bits.hpp"
#include "base/choose.hpp"
#include "sim/time.hpp"
#include "sm/decoded.hpp"

namespace gpusim {

/// The structural hazards of one warp scheduler: when each of its pipes can take an instruction,
/// and which warps' next instructions need it. Sets of warps are masks.
class PipeStatus {
 public:
  void add_waiting(unsigned warp, Pipe pipe) { waiting_[pipe] |= bit(warp); }
  void remove_waiting(unsigned warp, Pipe pipe) { waiting_[pipe] &= ~bit(warp); }
  std::uint64_t all_waiting() const {
    std::uint64_t warps = 0;
    for (const std::uint64_t waiting : waiting_.values) {
      warps |= waiting;
    }
    return warps;
  }

  Cycle free_at(Pipe pipe) const { return free_at_[pipe]; }
  void block_until(Pipe pipe, Cycle cycle) {
    free_at_[pipe] = cycle;
    busy_ |= 1U << static_cast<unsigned>(pipe);
  }
  void release(Pipe pipe, Cycle cycle) { free_at_[pipe] = cycle; }
  /// An instruction of one cycle needs no record, since the scheduler issues only one a cycle.
  void occupy(Pipe pipe, Cycle cycles, Cycle now) {
    free_at_[pipe] = choose(cycles > 1, now + cycles, free_at_[pipe]);
    busy_ |= static_cast<unsigned>(cycles > 1) << static_cast<unsigned>(pipe);
  }

  /// The warps whose pipes are busy.
  std::uint64_t blocked_warps(Cycle now) {
    std::uint64_t blocked = 0;
    unsigned still_busy = 0;
    for_each_busy_pipe([&](unsigned pipe) {
      const bool busy = free_at_.values[pipe] > now;
      blocked |= waiting_.values[pipe] & all_or_none(busy);
      still_busy |= static_cast<unsigned>(busy) << pipe;
    });
    busy_ = still_busy;
    return blocked;
  }

  /// The first cycle in which the pipe of one of these warps is free, which may be past.
  Cycle first_free_for(std::uint64_t warps) const {
    Cycle first = kNever;
    std::uint64_t unblocked = warps;
    for_each_busy_pipe([&](unsigned pipe) {
      const bool needed = (warps & waiting_.values[pipe]) != 0;
      first = std::min(first, choose(needed, free_at_.values[pipe], kNever));
      unblocked &= ~waiting_.values[pipe];
    });
    return choose<Cycle>(unblocked != 0, 0, first);
  }

 private:
  /// It may visit the last pipe even if that is free.
  template <typename Visit>
  void for_each_busy_pipe(Visit visit) const {
    for_each_of_few_bits(busy_, static_cast<unsigned>(kLastValue<Pipe>), visit);
  }

  unsigned busy_ = 0;  ///< A bit for each pipe that was busy when last seen.
  EnumArray<Pipe, std::uint64_t> waiting_;
  EnumArray<Pipe, Cycle> free_at_;
};

}  // namespace gpusim
